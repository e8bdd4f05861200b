module Calendar
  def self.today = 100
end

class Trial
  def initialize(started) = @started = started
  def days_left = [30 - (Calendar.today - @started), 0].max
end
