require_relative "lib/vehicle"
require_relative "lib/deck"
require_relative "lib/sailing"

sailing = Sailing.new([Deck.new("Main", 30), Deck.new("Mezzanine", 18)])
sailing.board([
  Vehicle.new("SK19 TRV", 4.3),
  Vehicle.new("SY70 HGV", 12.4),
  Vehicle.new("MC21 BKE", 2.1),
  Vehicle.new("SV68 CVN", 4.6, trailer: 3.0),
  Vehicle.new("SA22 VAN", 5.2),
  Vehicle.new("SL15 MNI", 3.8)
])
puts sailing.manifest
puts "Standby: #{sailing.standby.size}"
