require_relative "lib/shelf"

shelf = Shelf.new([3, 9, 14, 20])
p shelf.position(3)
p shelf.position(20)
