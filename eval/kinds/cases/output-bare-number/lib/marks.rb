class Marks
  def initialize(marks) = @marks = marks

  def best(count)
    @marks.sort.reverse[0...count - 1]
  end

  def grade
    chosen = best(3)
    chosen.sum.fdiv(chosen.size)
  end
end
