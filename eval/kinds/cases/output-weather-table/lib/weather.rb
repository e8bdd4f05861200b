class Station
  attr_reader :name

  def initialize(name, unit, readings)
    @name = name
    @unit = unit
    @readings = readings
  end

  def celsius
    return @readings unless @unit == "f"

    @readings.map { |degrees| (degrees - 32) / 1.8 }
  end

  def mean = (celsius.sum / celsius.size).round(1)
end

module Table
  def self.bold(text) = "\e[1m#{text}\e[0m"
  def self.row(cells) = [bold(cells[0].ljust(9)), cells[1].to_s.rjust(5)].join(" | ")
end
