require "minitest/autorun"
require_relative "../lib/fare"

class FareTest < Minitest::Test
  def test_the_base_can_change
    old = Fare.base
    Fare.base = 500
    assert_equal 500, Fare.price(30)
  ensure
    Fare.base = old
  end

  def test_the_base_can_be_nothing
    Fare.base = 0
    assert_equal 0, Fare.price(30)
    Fare.base = 300
  end

  def test_a_surcharge
    ENV["SURCHARGE"] = "20"
    assert_equal 320, Fare.price(30)
    ENV.delete("SURCHARGE")
  end

  def test_extras
    Fare::EXTRAS << 50
    assert_equal 350, Fare.price(30)
    Fare::EXTRAS.pop
  end

  def test_children_pay_half
    assert_equal 150, Fare.price(9)
  end
end
