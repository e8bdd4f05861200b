class Tides
  GAP = 745

  def initialize(first_minute) = @first = first_minute
  def highs = [@first, @first + GAP]

  def clock(minute)
    hour = minute / 60
    rest = minute % 100
    format("%02d:%02d", hour, rest)
  end

  def line(port) = "#{port.ljust(10)}#{highs.map { clock(_1) }.join("  ")}"
end
