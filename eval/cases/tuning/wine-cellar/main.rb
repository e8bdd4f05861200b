Lot = Data.define(:label, :vintage, :region, :value) do
  def mature?(year) = year - vintage >= 12
end

class Cellar
  include Enumerable

  def initialize(lots) = @lots = lots

  def each(&) = @lots.each(&)

  def revalue(year, factor: 1.15)
    updated = map do |lot|
      next lot unless lot.mature?(year)

      lot.with(value: format("%.2f", lot.value * factor))
    end
    Cellar.new(updated)
  end

  def value_by_region
    group_by(&:region).to_h { |region, lots| [region, lots.sum(&:value)] }
  end
end

cellar = Cellar.new([
  Lot.new("Barolo", 2019, :piedmont, 540.0),
  Lot.new("Chablis", 2021, :burgundy, 210.0),
  Lot.new("Volnay", 2009, :burgundy, 880.0),
  Lot.new("Barbera", 2020, :piedmont, 150.0)
])

puts "Insured at #{cellar.sum(&:value)}"
cellar.revalue(2024).value_by_region.each do |region, value|
  puts "#{region}: #{value}"
end
