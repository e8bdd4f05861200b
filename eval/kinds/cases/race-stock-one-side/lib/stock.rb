class Stock
  attr_reader :units

  def initialize(units)
    @units = units
    @lock = Mutex.new
  end

  def receive(count)
    @lock.synchronize { @units += count }
  end

  def ship(count)
    left = @units - count
    sleep 0.1
    @units = left
  end
end
