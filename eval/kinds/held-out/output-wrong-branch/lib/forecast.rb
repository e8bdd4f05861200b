class Forecast
  def initialize(readings) = @readings = readings
  def low = @readings.min

  def advice
    if low < 0
      "Cover the seedlings"
    else
      "No frost tonight"
    end
  end
end

class Sensor
  def self.parse(text) = text.split.map { |word| word.delete("-").to_i }
end
