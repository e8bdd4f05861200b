Exercise = Struct.new(:name, :sets, :reps, :kilos) do
  def volume = sets * reps * kilos
end

class Week
  attr_reader :number, :exercises

  def initialize(number, exercises)
    @number = number
    @exercises = exercises
  end

  def following
    Week.new(number + 1, exercises.dup)
  end

  def volume = exercises.sum(&:volume)
end
