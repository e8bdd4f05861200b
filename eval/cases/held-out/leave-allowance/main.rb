require "minitest/autorun"
require_relative "lib/calendar"
require_relative "lib/allowance"

class AllowanceTest < Minitest::Test
  def setup
    @allowance = Allowance.new(Calendar.new([may(5), may(26)]), days: 25, carried: 8)
  end

  def may(day) = Date.new(2025, 5, day)

  def test_carry_over_is_capped
    assert_equal 30, @allowance.remaining
  end

  def test_week_with_a_bank_holiday
    @allowance.book(Request.new(may(5), may(11), :annual))
    assert_equal 26, @allowance.remaining
  end

  def test_several_requests
    @allowance.book(Request.new(may(1), may(2), :sick))
    @allowance.book(Request.new(may(12), may(14), :annual))
    @allowance.book(Request.new(may(22), may(26), :annual))
    assert_equal 25, @allowance.remaining
  end
end
