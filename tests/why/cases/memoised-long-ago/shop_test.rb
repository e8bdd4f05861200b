require "minitest/autorun"
require_relative "shop"

class ShopTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  600.times do |number|
    define_method(format("test_%04d", number)) do
      Shop.load if number >= 100
      assert_equal 4950, 100.times.sum { |n| n }
    end
  end

  def test_last = Shop.currency.downcase
end
