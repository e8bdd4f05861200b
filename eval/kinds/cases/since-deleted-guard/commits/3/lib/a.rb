class Stats
  def initialize(values)
    @values = values.compact
  end

  def mean
    @values.sum / @values.size
  end

  def line = "mean #{mean}"
end
