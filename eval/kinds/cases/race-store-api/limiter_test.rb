require "minitest/autorun"
require_relative "store"
class LimiterTest < Minitest::Test
  def test_limit
    l = Limiter.new(Store.new)
    allowed = 8.times.map { Thread.new { l.allow?("1.1") } }.map(&:value).count(true)
    assert_equal 3, allowed
  end
end
