require "minitest/autorun"
require_relative "../lib/a"
class T < Minitest::Test
  def test_a = assert_equal("mean 0", Stats.new([]).line)
end
