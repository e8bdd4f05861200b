require_relative "lib/schedule"

puts Schedule.new(120_000, 12).months
puts Schedule.new(100_000, 12).months
