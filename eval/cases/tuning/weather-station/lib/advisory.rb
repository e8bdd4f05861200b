class Advisory
  def initialize(observation)
    @observation = observation
  end

  def to_s
    notes = []
    notes << "rain" if @observation.rain
    notes << "squalls" if squally?(@observation.speed, @observation.gust)
    "#{@observation.station}: #{notes.empty? ? "fair" : notes.join(" and ")}"
  end

  private

  def squally?(mean, peak)
    (mean - peak).abs >= 15
  end
end
