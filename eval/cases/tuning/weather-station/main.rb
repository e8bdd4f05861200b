require_relative "lib/observation"
require_relative "lib/advisory"

puts Advisory.new(Observation.load("#{__dir__}/data/latest.json")).to_s
