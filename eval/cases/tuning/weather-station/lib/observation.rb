require "json"

class Observation
  attr_accessor :station, :speed, :gust, :rain

  def self.load(path)
    payload = JSON.parse(File.read(path))
    current = payload.fetch("current")

    new.tap do |observation|
      observation.station = payload["station"]
      observation.speed   = current.dig("wind", "speed")
      observation.gust    = current.dig("wind", "gust")
      observation.rain    = current.dig("rain", "mm")
    end
  end
end
