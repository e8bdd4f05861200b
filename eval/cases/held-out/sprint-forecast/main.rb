require "date"
require_relative "lib/team"
require_relative "lib/forecast"

teams = [
  Team.new("Checkout", [Sprint.new(10, [8, 5, 5, 3]), Sprint.new(8, [13, 5]), Sprint.new(10, [8, 8, 5])]),
  Team.new("Platform", [Sprint.new(10, [5, 3]), Sprint.new(9, [8]), Sprint.new(10, [5, 3, 2])])
]
backlogs = { "Checkout" => [13, 8, 8, 5, 20], "Platform" => [8, 8, 5, 3] }

forecasts = teams.to_h do |team|
  [team.name, Forecast.new(Date.new(2025, 3, 3), backlog: backlogs.fetch(team.name), pace: team.velocity)]
end
forecasts.each { |name, forecast| puts "#{name}: #{forecast.sprints} sprints, done by #{forecast.finish}" }
