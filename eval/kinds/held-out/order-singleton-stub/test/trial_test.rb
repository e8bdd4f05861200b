require "minitest/autorun"
require_relative "../lib/trial"

class TrialTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_a_expires
    def Calendar.today = 500
    assert_equal 0, Trial.new(90).days_left
  end

  def test_b_counts_down = assert_equal(20, Trial.new(90).days_left)
end
