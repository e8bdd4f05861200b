require "minitest/autorun"
require_relative "../lib/voucher"

class VoucherTest < Minitest::Test
  def test_old_vouchers_expire
    Clock.define_singleton_method(:year) { 2040 }
    refute Voucher.new("ABCDEF", 2030).valid?
  end

  def test_short_codes_are_refused
    refute Voucher.new("ABC", 2030).valid?
  end

  def test_a_fresh_voucher_is_valid
    assert Voucher.new("ABCDEF", 2025).valid?
  end
end
