require "minitest/autorun"
require_relative "../lib/parking"

class ParkingTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_short_stay_is_free = assert_equal("0 h: 0", Parking.new(8).ticket)
  def test_two_hours = assert_equal("2 h: 300", Parking.new(100).ticket)
end
