require "erb"

class Receipt
  TEMPLATE = File.join(__dir__, "receipt.erb")

  def initialize(customer, list, paid)
    @customer = customer
    @list = list
    @paid = paid
  end

  def saving
    share = (@list - @paid) / @list
    (share * 100).round
  end

  def body = ERB.new(File.read(TEMPLATE)).tap { |erb| erb.filename = TEMPLATE }.result(binding)
end
