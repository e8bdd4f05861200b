require_relative "lib/bus"

puts (1..2000).sum { |number| Job.new(number).run }
