require_relative "lib/weather"

stations = [Station.new("Rome", "C", [18.0, 21.0]), Station.new("Oslo", "F", [41.0, 48.2])]
stations.each { |station| $stdout.puts Table.row([station.name, station.mean]) }
