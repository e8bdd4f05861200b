ENV["TZ"] = "UTC"
require "minitest/autorun"
require_relative "../lib/shift"

class ShiftTest < Minitest::Test
  def test_tokyo_starts_in_the_evening
    ENV["TZ"] = "JST-9"
    assert Shift.new(36_000).evening?
  end

  def test_the_length
    assert_equal 60, Shift.new(0).seconds_until(60)
  end

  def test_the_day_of_a_late_shift
    assert_equal "Thursday", Shift.new(80_000).day
  end
end
