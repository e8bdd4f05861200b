require "minitest/autorun"
require_relative "lib/front_desk"

class FrontDeskTest < Minitest::Test
  def setup
    @desk = FrontDesk.new([101, 102, 201])
    @desk.book(102, from: "2024-06-10", to: "2024-06-13")
  end

  def test_vacant_before_arrival
    assert_equal 3, @desk.vacant_on("2024-06-09").size
  end

  def test_taken_during_the_stay
    refute_includes @desk.vacant_on("2024-06-11"), 102
  end

  def test_changeover_day
    assert_includes @desk.vacant_on("2024-06-13"), 102
  end
end
