class Tickets
  def initialize = @last = 0

  def issue
    lock.synchronize do
      number = @last + 1
      sleep 0.005
      @last = number
    end
  end

  private

  def lock = Mutex.new
end
