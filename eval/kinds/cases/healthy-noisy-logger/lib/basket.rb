module Log
  class << self
    attr_accessor :verbose

    def lines = @lines ||= []
    def note(text) = lines << text
  end
end

class Basket
  def initialize(prices) = @prices = prices

  def total
    Log.note("adding #{@prices.size} prices") if Log.verbose
    free = @prices.size > 3 ? @prices.min : 0
    @prices.sum - free
  end
end
