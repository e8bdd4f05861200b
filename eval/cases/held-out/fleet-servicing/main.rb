require_relative "lib/vans"
require_relative "lib/workshop"

fleet = [
  Van.new("B-LD 204", 59_100).serviced(at: 19_800).serviced(at: 40_050),
  Van.new("B-LD 311", 8_400),
  ElectricVan.new("B-LD 77E", 29_200, battery_health: 96)
]

puts Workshop.new.bookings(fleet)
