class Forecast
  def initialize(start, backlog:, pace:)
    @start = start
    @backlog = backlog
    @pace = pace
  end

  def sprints
    whole, rest = @backlog.sum.divmod(@pace)
    rest.zero? ? whole : whole + 1
  end

  def finish = @start + sprints * 14
end
