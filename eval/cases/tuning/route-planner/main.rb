require_relative "lib/route"

bakery = Stop.new("bakery", 0, 0)
cafe = Stop.new("cafe", 3, 4)
school = Stop.new("school", 6, 4)
mill = Stop.new("mill", 9, 0)
hotel = Stop.new("hotel", 9, 7)

route = Route.new(bakery).add(cafe, school)
puts "As the crow flies: #{route.length}"

route.detour(hotel, bakery, via: mill)
puts "By road: #{route.length { |dx, dy| dx.abs + dy.abs }}"
