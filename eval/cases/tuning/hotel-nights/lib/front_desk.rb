require "date"

Stay = Data.define(:room, :arrival, :departure) do
  def nights
    (arrival..departure).to_a
  end
end

class FrontDesk
  def initialize(rooms)
    @rooms = rooms
    @taken = Hash.new { |hash, night| hash[night] = [] }
  end

  def book(room, from:, to:)
    stay = Stay.new(room, Date.iso8601(from), Date.iso8601(to))
    stay.nights.each { |night| @taken[night] << room }
    stay
  end

  def vacant_on(day)
    @rooms - @taken[Date.iso8601(day)]
  end
end
