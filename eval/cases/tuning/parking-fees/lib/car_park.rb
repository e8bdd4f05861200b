Ticket = Struct.new(:entered, :left) do
  def minutes
    ((left - entered) / 60).to_i
  end

  def started_hours
    (minutes / 60).ceil
  end
end

class CarPark
  GRACE_MINUTES = 15

  def initialize(hourly: 220, daily_cap: 1400)
    @hourly = hourly
    @daily_cap = daily_cap
  end

  def charge(ticket)
    return 0 if ticket.minutes <= GRACE_MINUTES

    (ticket.started_hours * @hourly).clamp(..@daily_cap)
  end
end
