class Cart
  Line = Struct.new(:sku, :cents, :quantity)

  FREE_DELIVERY_FROM = 4000
  DELIVERY = 395

  def initialize
    @lines = []
  end

  def add(sku, cents, quantity: 1)
    @lines << Line.new(sku, cents, quantity)
    self
  end

  def subtotal
    @subtotal ||= @lines.sum { |line| line.cents * line.quantity }
  end

  def short_of_free_delivery
    [FREE_DELIVERY_FROM - subtotal, 0].max
  end

  def total
    short_of_free_delivery.zero? ? subtotal : subtotal + DELIVERY
  end
end
