require "minitest/autorun"
require_relative "../lib/meter"

class MeterTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_adds_up
    meter = Meter.new
    [10, 20].map { |bytes| Thread.new { meter.add(bytes) } }.each(&:join)
    assert_equal 30, meter.used
  end
end
