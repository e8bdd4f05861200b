require_relative "scale"

class Grade
  def initialize(marks) = @marks = marks
  def mean = @marks.sum / @marks.size
  def letter = Scale.letter(mean)
end
