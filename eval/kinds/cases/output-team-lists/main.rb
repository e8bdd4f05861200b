require_relative "lib/teams"

teams = Teams.new
teams.join(:red, "Ann")
teams.join(:blue, "Bob")
teams.join(:red, "Cy")
teams.each do |team, names|
  print team, ": "
  puts names.join(", ")
end
