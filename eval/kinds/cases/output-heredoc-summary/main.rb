require_relative "lib/trips"

File.write("summary.txt", Trips.new(["al;9", "bo;120", "al;35"]).summary)
