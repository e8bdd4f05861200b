require_relative "lib/tides"

{ "Dover" => 40, "Leith" => 185, "Cork" => 310 }.each { |port, first| puts Tides.new(first).line(port) }
