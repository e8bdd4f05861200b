class Stock
  attr_reader :levels

  def initialize
    @levels = Hash.new(0)
  end

  def book(item, kind, count)
    case kind
    when :delivery then @levels[item] += count
    when :sale then @levels[item] -= count
    when :return then @levels[item] -= count
    end
  end
end
