require "minitest/autorun"
require_relative "../lib/toll"

class TollTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_van = assert_equal(400, Toll.new("van").price(night: true))
  def test_car = assert_equal(500, Toll.new("car").price)
end
