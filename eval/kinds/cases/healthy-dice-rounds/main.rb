class Game
  def initialize = @random = Random.new(3)
  def round(dice) = Array.new(dice) { @random.rand(1..6) }.max
  def banner(width) = "-" * width
end

game = Game.new
puts (1..400).sum { game.round(60) }
puts (1..2000).sum { game.banner(40).size }
60.times { |n| File.write("part#{n}.txt", "line\n" * n) }
puts (0...60).sum { |n| File.readlines("part#{n}.txt").size }
