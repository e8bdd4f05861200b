require_relative "lib/carriers"

class Broker
  def initialize(**carriers)
    @carriers = carriers
  end

  def cheapest(kg:, zone: :domestic, **extras)
    shipment = { kg: kg, zone: zone }.merge(extras)
    @carriers.transform_values { |carrier| carrier.quote(shipment) }.min_by(&:last)
  end
end

broker = Broker.new(road: Carriers::Road.new, air: Carriers::Air.new)
name, price = broker.cheapest(kg: 42, zone: :europe, fragile: true)
puts "Ship by #{name} for #{price.round(2)}"
