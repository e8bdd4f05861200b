require_relative "lib/forecast"

forecast = Forecast.new(Sensor.parse("7 4 -2 3"))
puts "Garden report"
puts forecast.advice
