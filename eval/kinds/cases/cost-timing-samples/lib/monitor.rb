class Gauge
  def initialize = @samples = []

  def record(value)
    @samples.push(value)
  end

  def recent = @samples.last(10).sum / 10.0
end
