class Programme
  STEPS = { "squat" => 5, "deadlift" => 5 }.freeze
  SMALL_STEP = 2

  attr_reader :weeks

  def initialize(exercises)
    @weeks = [Week.new(1, exercises)]
  end

  def extend_by(count)
    count.times { weeks << progress(weeks.last.following) }
    self
  end

  def volumes = weeks.map(&:volume)

  private

  def progress(week)
    week.exercises.each do |exercise|
      exercise.kilos += STEPS.fetch(exercise.name, SMALL_STEP)
    end
    week
  end
end
