Bid = Struct.new(:paddle, :amount)

class Lot
  attr_reader :title, :reserve, :bids
  attr_accessor :buyer, :hammer_price

  def initialize(title, reserve:)
    @title = title
    @reserve = reserve
    @bids = []
  end

  def sold? = !buyer.nil?

  def close
    best = bids.max_by(&:amount)
    return unless best && best.amount >= reserve

    self.buyer = best.paddle
    self.hammer_price = best.amount
  end

  def accept_after_sale(offer)
    return if sold? || offer.amount < reserve * 0.9

    hammer_price = offer.amount
    self.buyer = offer.paddle
    "#{title} sold after the sale for #{hammer_price}"
  end
end
