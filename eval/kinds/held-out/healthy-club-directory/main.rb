require_relative "lib/clubs"

Club.insert_all((1..50).map { { name: "Club #{_1}" } })
Player.insert_all((1..150).map { { name: "P#{_1}", club_id: _1 % 50 + 1 } })
puts Club.directory.first
