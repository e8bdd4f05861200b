require "minitest/autorun"
require_relative "lib/car_park"

class CarParkTest < Minitest::Test
  OPENING = Time.utc(2024, 5, 7, 8)

  def charge_for(minutes)
    CarPark.new.charge(Ticket.new(OPENING, OPENING + minutes * 60))
  end

  def test_drop_off_is_free
    assert_equal 0, charge_for(10)
  end

  def test_whole_hours
    assert_equal 440, charge_for(120)
  end

  def test_part_of_an_hour
    assert_equal 660, charge_for(135)
  end

  def test_cap
    assert_equal 1400, charge_for(600)
  end
end
