require "minitest/autorun"
require_relative "lib/cart"

describe Cart do
  let(:cart) { Cart.new.add("tea", 650, quantity: 2) }

  it "charges delivery on a small order" do
    _(cart.total).must_equal 1695
  end

  it "delivers a large order free" do
    _(cart.add("pot", 3200).total).must_equal 4500
  end

  it "lets the shopper top up to free delivery" do
    missing = cart.short_of_free_delivery
    cart.add("voucher", missing)
    _(cart.total).must_equal 4000
  end
end
