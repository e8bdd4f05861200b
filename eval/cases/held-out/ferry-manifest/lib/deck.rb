class Deck
  Slot = Struct.new(:plate, :metres)

  attr_reader :name, :slots

  def initialize(name, capacity)
    @name = name
    @capacity = capacity
    @slots = []
  end

  def used = slots.sum(&:metres)

  def room_for?(slot)
    used + slot.metres <= @capacity
  end
end
