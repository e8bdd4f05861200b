require "minitest/autorun"
require_relative "lib/week"
require_relative "lib/programme"

class ProgrammeTest < Minitest::Test
  def setup
    @programme = Programme.new([Exercise.new("squat", 3, 5, 60), Exercise.new("press", 3, 5, 30)])
  end

  def test_weeks_are_numbered
    assert_equal [1, 2, 3], @programme.extend_by(2).weeks.map(&:number)
  end

  def test_final_loads
    assert_equal [75, 36], @programme.extend_by(3).weeks.last.exercises.map(&:kilos)
  end

  def test_volume_by_week
    assert_equal [1350, 1455, 1560], @programme.extend_by(2).volumes
  end
end
