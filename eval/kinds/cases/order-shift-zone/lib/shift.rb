class Shift
  def initialize(epoch) = @start = Time.at(epoch)
  def day = @start.strftime("%A")
  def evening? = @start.hour >= 18
  def seconds_until(epoch) = epoch - @start.to_i
end
