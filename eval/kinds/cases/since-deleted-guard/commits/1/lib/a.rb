class Stats
  def initialize(values)
    @values = values
  end

  def mean
    return 0 if @values.empty?

    @values.sum / @values.size
  end

  def line = "mean #{mean}"
end
