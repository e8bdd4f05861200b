require_relative "lib/uplink"
p Uplink.new.deliver("ping")
