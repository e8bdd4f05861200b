Stop = Data.define(:name, :x, :y)

class Route
  def initialize(start)
    @stops = [start]
  end

  def add(*stops)
    @stops.concat(stops)
    self
  end

  def detour(*stops, via:)
    add(via, stops)
  end

  def length(&metric)
    metric ||= ->(dx, dy) { Math.hypot(dx, dy) }
    @stops.each_cons(2).sum do |from, to|
      metric.call(to.x - from.x, to.y - from.y)
    end
  end
end
