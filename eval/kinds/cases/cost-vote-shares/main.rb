require_relative "lib/poll"

puts Poll.new((1..400).map { |n| Ward.new("Ward #{n}", n * 7 % 311) }).shares.max.round(2)
