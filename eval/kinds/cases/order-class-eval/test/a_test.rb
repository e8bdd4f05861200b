require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_offline
    Gateway.class_eval do
      def charge(_) = :timeout
    end
    refute Checkout.new.pay(5)
  end
  def test_total = assert(Checkout.new.pay(5))
end
