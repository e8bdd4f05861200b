class Flight
  attr_reader :passengers

  def initialize(seats)
    @free = seats
    @passengers = []
  end

  def book(name)
    return false if @free <= 0

    charge(name)
    @free -= 1
    @passengers << name
    true
  end

  private

  def charge(_name) = sleep(0.02)
end
