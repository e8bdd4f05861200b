require_relative "lib/program"
require_relative "lib/rover"

steps = Program.compile(<<~ROUTE)
  forward 10
  about face
  back 2
  turn 90
  fd 5
ROUTE

p Rover.new.run(steps)
