require "minitest/autorun"
require_relative "../lib/a"
class T < Minitest::Test
  def test_a = assert_equal(%w[a new-york], Tags.new("#New-York #a").all)
  def test_b = assert_equal(%w[a], Tags.new("#a #A").all)
end
