class Worker
  attr_accessor :running
  def start
    @running = true
    @thread = Thread.new do
      while running
        tick
      end
    end
  end
  def stop
    running = false
    @thread.join
  end
  def tick = sleep(0.01)
end
