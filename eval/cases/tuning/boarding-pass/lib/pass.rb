require "erb"

class Pass
  TEMPLATE = File.expand_path("../views/pass.txt.erb", __dir__)

  def initialize(terminal, flight, travellers)
    @flight = flight
    @gate = terminal.gate_for(flight)
    @travellers = travellers
  end

  def render
    template = ERB.new(File.read(TEMPLATE), trim_mode: "-")
    template.filename = TEMPLATE
    template.result(binding)
  end
end
