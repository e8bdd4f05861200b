require_relative "vendor/bus"

events = [:boot]
Bus.subscribe(events)
third = Bus.during(:tick) { events[2] }
third.name
