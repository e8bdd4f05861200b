class Ticket
  @@serial = 0
  @@issued = {}

  def self.find(serial) = @@issued.fetch(serial)

  attr_reader :serial

  def initialize(seat, cents)
    @serial = (@@serial += 1)
    @seat = seat
    @cents = cents
    @@issued[@serial] = self
  end

  def stub = "No. #{@serial}, seat #{@seat}, #{format("%.2f", @cents / 100)}"
end
