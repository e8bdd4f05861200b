class Meter
  attr_reader :used

  def initialize = @used = 0
  def lock = Mutex.new

  def weigh(bytes)
    sleep 0.05
    bytes
  end

  def add(bytes)
    lock.synchronize { @used += weigh(bytes) }
  end
end
