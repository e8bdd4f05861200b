require "minitest/autorun"
require_relative "lib/logbook"
require_relative "lib/awards"

class AwardsTest < Minitest::Test
  def setup
    @logbook = Logbook.new
    @awards = Awards.new(@logbook)
  end

  def test_nothing_for_a_short_visit
    @logbook.log("Dee", :sorting, 90)
    assert_nil @awards.level("Dee")
  end

  def test_shifts_add_up
    @logbook.log("Dee", :sorting, 300)
    @logbook.log("dee", :driving, 330)
    assert_equal :silver, @awards.level("Dee")
  end

  def test_roll
    @logbook.log("Dee", :sorting, 300)
    @logbook.log("Femi", :driving, 420)
    assert_equal({ "dee" => :bronze, "femi" => :bronze }, @awards.roll)
  end
end
