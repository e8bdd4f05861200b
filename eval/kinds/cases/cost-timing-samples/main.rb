require_relative "lib/monitor"

gauge = Gauge.new
alarms = (1..4000).count do |tick|
  gauge.record(tick * 31 % 97)
  gauge.recent > 55
end
puts "#{alarms} alarms"
