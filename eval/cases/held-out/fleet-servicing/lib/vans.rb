Visit = Struct.new(:odometer, :work)

class Van
  attr_reader :plate, :odometer

  def initialize(plate, odometer)
    @plate = plate
    @odometer = odometer
    @visits = []
  end

  def interval = 20_000

  def checklist = %w[oil brakes tyres]

  def service_record
    { plate: plate, visits: @visits, interval: interval }
  end

  def serviced(at:)
    @visits << Visit.new(at, checklist)
    self
  end
end

class ElectricVan < Van
  def initialize(plate, odometer, battery_health:)
    @plate = plate
    @odometer = odometer
    @battery_health = battery_health
  end

  def interval = @battery_health < 85 ? 15_000 : 30_000

  def checklist = %w[coolant brakes tyres]
end
