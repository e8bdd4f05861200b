class Vent
  attr_reader :position

  def initialize(name, opts = {})
    @name     = name
    @position = 0
    @step     = opts[:step] || 25
    @treshold = opts[:opens_at] || 24.0
    @locked   = opts[:locked]
  end

  def adjust(reading)
    return if @locked || reading[:wind] > 40

    if too_warm?(reading[:celsius])
      @position = [@position + @step, 100].min
    else
      @position = [@position - @step, 0].max
    end
  end

  def to_s
    "%-6s %3d%%" % [@name, @position]
  end

  private

  def too_warm?(celsius)
    celsius > @threshold
  end
end

vents = [Vent.new("door", :locked => true), Vent.new("ridge", :opens_at => 22.5, :step => 50)]

readings = [
  { :celsius => 19.0, :wind => 55 },
  { :celsius => 26.5, :wind => 12 }
]

for reading in readings
  vents.each { |vent| vent.adjust(reading) }
  puts vents.join(" | ")
end
