require_relative "scale"

class Grade
  def initialize(marks) = @marks = marks
  def mean = @marks.sum.fdiv(@marks.size).round
  def letter = Scale.letter(mean)
end
