require "minitest/autorun"
require_relative "../lib/tally"

class TallyTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def setup = Tally.bonus = 0

  def test_a_bonus_is_kept
    Tally.bonus = 3
    assert_equal %w[low high], Tally.names
  end

  def test_b_adds_the_bonus
    Tally.bonus += 2
    assert_equal "high 9", "#{Tally.names.last} #{Tally.score([3, 4])}"
  end
end
