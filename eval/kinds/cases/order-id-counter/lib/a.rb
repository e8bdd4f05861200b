class Invoice
  @count = 0
  def self.next_number = @count += 1
  attr_reader :number, :total
  def initialize(total)
    @total = total
    @number = format("INV-%03d", self.class.next_number)
  end
end
