require "minitest/autorun"
require_relative "lib/tariff"

class TariffTest < Minitest::Test
  def setup
    @tariff = Tariff.new([100, 500, 2000, 5000].map { |grams| { up_to: grams, price: grams / 10 } })
  end

  def test_a_letter = assert_equal(10, @tariff.price_for(20))
  def test_a_parcel = assert_equal(200, @tariff.price_for(1500))
end
