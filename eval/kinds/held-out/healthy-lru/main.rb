require_relative "lib/tiles"
tiles = Tiles.new
puts (1..20_000).sum { tiles.tile(_1 % 500).size }
