require_relative "lib/locator"

locator = Locator.new
pins = ["Bath", "Newport, Isle of Wight"].map { |address| [address, locator.locate(address)] }

address, = pins.min_by { |_, point| point[:lat] }
puts "Southernmost: #{address}"
