require "minitest/autorun"
require_relative "../lib/payroll"

class PayrollTest < Minitest::Test
  def test_a_long_week = assert_equal(776, Payroll.new(45, 20).net)
end
