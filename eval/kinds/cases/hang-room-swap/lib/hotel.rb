class Hotel
  def initialize
    @rooms_lock = Mutex.new
    @guests_lock = Mutex.new
    @rooms = { 1 => "Ada" }
  end

  def book(room, guest)
    @rooms_lock.synchronize do
      sleep 0.1
      @guests_lock.synchronize { @rooms[room] = guest }
    end
  end

  def cancel(room)
    @guests_lock.synchronize do
      sleep 0.1
      @rooms_lock.synchronize { @rooms.delete(room) }
    end
  end
end
