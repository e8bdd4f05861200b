class Stats
  def initialize(values)
    @values = values
  end

  def mean
    @values.sum / @values.size
  end

  def line = "mean #{mean}"
end
