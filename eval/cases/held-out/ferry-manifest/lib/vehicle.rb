class Vehicle
  attr_reader :plate, :length

  def initialize(plate, length, trailer: 0)
    @plate = plate
    @length = length + trailer
  end

  def lane_metres
    case length
    when 0..2.5 then 2.5
    when 2.5..5 then 5.5
    when 5.5..8 then 9.0
    when 8.. then length.ceil + 1.5
    end
  end
end
