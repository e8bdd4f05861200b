require "minitest/autorun"
require_relative "fare"

class FareTest < Minitest::Test
  def test_passing = assert_equal("4", `ruby -r./fare -e "print Fare.for(1)"`)
  def test_failing = assert_equal(8, Fare.for(2))
end
