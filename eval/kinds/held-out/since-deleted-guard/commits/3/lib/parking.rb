class Parking
  RATE = 150
  GRACE = 10

  def initialize(minutes) = @minutes = minutes

  def billable
    @minutes
  end

  def hours = (billable / 60.0).ceil
  def cents = [hours * RATE, 2000].min
  def ticket = format("%d h: %d", hours, cents)
end
