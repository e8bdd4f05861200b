require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_one = assert_equal(89, Account.new(100).withdraw(10).balance)
  def test_two = assert_equal(78, Account.new(100).withdraw(20).balance)
  def test_fee = assert_equal(94, Account.new(100).withdraw(5).balance)
end
