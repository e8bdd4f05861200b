class Installation
  LOSSES = 0.14

  def initialize(panels:, watts:)
    @kilowatts = panels * watts / 1000.0
  end

  def output(outlook)
    daily = @kilowatts * outlook.peak_hours
    (daily * outlook.days * (1 - LOSSES)).round
  end
end
