module Units
  FACTORS = { "l" => 1000.0, "ml" => 1.0, "ul" => 0.001 }.freeze

  def self.to_millilitres(amount, unit)
    amount * FACTORS.fetch(unit.downcase)
  end
end

class Sample
  attr_reader :id, :amount, :unit

  def initialize(id, label)
    @id = id
    number, @unit = label.strip.split(/ /)
    @amount = number.to_f
  end

  def millilitres
    Units.to_millilitres(amount, unit)
  end
end

class Rack
  def initialize(labels)
    @samples = labels.each.with_index(1).map { |label, slot| Sample.new("S#{slot}", label) }
  end

  def too_small(minimum)
    @samples.lazy.select { |sample| sample.millilitres < minimum }.map(&:id).to_a
  end
end

rack = Rack.new(["2.5 mL", " 400 uL", "0.01 L ", "750\tuL"])
puts "Redraw: #{rack.too_small(1).join(', ')}"
