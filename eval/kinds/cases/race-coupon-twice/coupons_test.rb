require "minitest/autorun"
require_relative "lib/coupons"

class CouponsTest < Minitest::Test
  def test_a_double_click_pays_once
    coupons = Coupons.new(bank = Bank.new)
    Array.new(2) { Thread.new { coupons.redeem("SPRING", "Ada") } }.each(&:join)
    assert_equal 1, bank.credits.size
  end
end
