class PriceList
  def initialize
    @lock = Mutex.new
    @ready = ConditionVariable.new
  end

  def load
    Thread.new do
      @lock.synchronize do
        @prices = { tea: 3 }
        @ready.broadcast
      end
    end
  end

  def [](name)
    @lock.synchronize do
      @ready.wait(@lock)
      @prices[name]
    end
  end
end
