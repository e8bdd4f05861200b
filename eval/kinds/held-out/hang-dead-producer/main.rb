require_relative "lib/thumbs"
p Thumbs.new([{ width: 400 }, { w: 80 }]).run
