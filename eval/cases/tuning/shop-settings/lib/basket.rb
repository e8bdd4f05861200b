class Basket
  def initialize(settings, prices)
    @currency = settings.currency
    @free_from = settings.free_shipping_from
    @postage = settings.postage
    @prices = prices
  end

  def total
    goods = @prices.sum
    goods >= @free_from ? goods : goods + @postage
  end

  def to_s = "#{total} #{@currency}"
end
