class Show
  class SoldOut < StandardError; end

  attr_reader :title

  def initialize(title, capacity:)
    @title = title
    @seats_left = capacity
    @holds = {}
  end

  def hold(reference, count)
    raise ArgumentError, "count must be positive" unless count.positive?
    raise SoldOut, "#{title} cannot seat #{count} more" if count > @seats_left

    @seats_left -= count
    @holds[reference] = count
  end

  def release(reference)
    seats = @holds.delete(reference) { return }
    @seats_left -= seats
  end
end
