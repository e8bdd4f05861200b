require "minitest/autorun"
require_relative "../lib/poll"

class PollTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_counts_all
    poll = Poll.new
    Array.new(3) { Thread.new { poll.cast(:yes) } }.each(&:join)
    assert_equal 3, poll.result(:yes)
  end
end
