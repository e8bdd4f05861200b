require "minitest/autorun"
require_relative "../lib/stock"

class StockTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_sells_twice
    stock = Stock.new(10)
    [2, 3].map { |count| Thread.new { stock.sell(count) } }.each(&:join)
    assert_equal 5, stock.left
  end
end
