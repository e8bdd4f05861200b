require "minitest/autorun"
require_relative "../lib/basket"

class BasketTest < Minitest::Test
  def test_totals_are_logged
    Log.verbose = true
    Basket.new([1]).total
    assert_includes Log.lines, "adding 1 prices"
  end

  def test_three_for_two
    assert_equal 50, Basket.new([10, 20, 30]).total
  end
end
