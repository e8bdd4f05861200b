class Terminal
  Gate = Struct.new(:code, :walk_minutes, :flights)

  def initialize
    @gates = []
  end

  def open_gate(code, walk_minutes, *flights)
    @gates << Gate.new(code, walk_minutes, flights)
  end

  def gate_for(flight)
    @gates.find { |gate| gate.flights.include?(flight) }
  end
end
