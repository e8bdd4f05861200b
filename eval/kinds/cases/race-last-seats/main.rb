require_relative "lib/flight"

flight = Flight.new(2)
%w[Ada Bo Cy Di].map { |name| Thread.new { flight.book(name) } }.each(&:join)
raise "overbooked: #{flight.passengers.size} passengers" if flight.passengers.size > 2
