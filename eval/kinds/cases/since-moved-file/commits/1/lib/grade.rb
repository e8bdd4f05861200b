class Grade
  def initialize(marks) = @marks = marks
  def mean = @marks.sum / @marks.size

  def letter
    score = mean
    return "A" if score >= 90
    return "B" if score >= 75
    return "C" if score >= 60

    "F"
  end
end
