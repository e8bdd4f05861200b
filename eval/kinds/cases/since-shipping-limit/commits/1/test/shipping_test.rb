require "minitest/autorun"
require_relative "../lib/shipping"

class ShippingTest < Minitest::Test
  def test_small_orders = assert_equal(400, Shipping.new(1000, 1).price)
  def test_large_orders_are_free = assert_equal(0, Shipping.new(7000, 1).price)
end
