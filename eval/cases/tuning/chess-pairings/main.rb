# frozen_string_literal: true

require_relative "lib/tournament"
require_relative "lib/wall_chart"

players = { "Ada" => 1910, "Bo" => 1640, "Cy" => 1775, "Di" => 2005, "Ed" => 1580, "Flo" => 1820 }
          .map { |name, rating| Player.new(name, rating) }
tournament = Tournament.new(players)

WallChart.print(tournament.next_round)
players[2].withdrawn = true
WallChart.print(tournament.next_round)
