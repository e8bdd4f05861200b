module Tally
  class << self
    attr_accessor :bonus

    def names = @names ||= %w[low high]
    def score(points) = points.sum - bonus
  end
end
