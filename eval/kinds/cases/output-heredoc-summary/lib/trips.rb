class Trips
  def initialize(rows)
    @trips = rows.map { |row| row.split(";") }
  end

  def distances = @trips.map { |trip| trip[1] }
  def drivers = @trips.map(&:first).uniq.size

  def longest
    distances.max
  end

  def summary
    <<~TEXT
      Trips: #{@trips.size}
      Drivers: #{drivers}
      Longest trip: #{longest} km
      Total: #{distances.sum(&:to_i)} km
    TEXT
  end
end
