class Ledger
  Entry = Struct.new(:account, :cents)

  def initialize(text)
    @lines = text.lines(chomp: true)
    @position = 0
  end

  def entries
    found = []
    while @position < @lines.size
      line = @lines[@position]
      next if line.start_with?("#")

      account, amount = line.split(";")
      found << Entry.new(account, (amount.to_r * 100).to_i)
      @position += 1
    end
    found
  end
end
