class Settlement
  PREMIUM = 0.24r

  def initialize(lots)
    @lots = lots.select(&:sold?)
  end

  def invoices
    @lots.group_by(&:buyer).transform_values do |lots|
      lots.sum { |lot| with_premium(lot.hammer_price) }
    end
  end

  private

  def with_premium(price)
    (price * (1 + PREMIUM)).round
  end
end
