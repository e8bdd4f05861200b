require_relative "lib/player"

player = Player.new
player.on_change { |state| puts "Now playing #{state.tracks[state.position]}" }

player.enqueue("Overture", "Nocturne")
player.enqueue("Waltz")
player.skip
player.enqueue("Encore")
player.skip
