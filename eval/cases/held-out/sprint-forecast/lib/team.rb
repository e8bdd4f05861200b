Sprint = Struct.new(:working_days, :completed)

class Team
  SPRINT_DAYS = 10
  WINDOW = 3

  attr_reader :name

  def initialize(name, sprints)
    @name = name
    @sprints = sprints
  end

  # Points in a full sprint, allowing for sprints cut short by holidays.
  def velocity
    recent = @sprints.last(WINDOW)
    points = recent.sum { |sprint| sprint.completed.sum }
    days = recent.sum(&:working_days)
    points / days * SPRINT_DAYS
  end
end
