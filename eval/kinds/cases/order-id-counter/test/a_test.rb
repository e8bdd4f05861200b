require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_total = assert_equal(4, Invoice.new(4).total)
  def test_first_number = assert_equal("INV-001", Invoice.new(1).number)
end
