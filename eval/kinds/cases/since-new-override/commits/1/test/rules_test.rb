require "minitest/autorun"
require_relative "../lib/rules"

class RulesTest < Minitest::Test
  def test_a_bulk_order = assert_equal(900, Rules.price({ cents: 1000, count: 10, coupon: "" }))
end
