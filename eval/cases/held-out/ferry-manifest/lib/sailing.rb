class Sailing
  attr_reader :standby

  def initialize(decks)
    @decks = decks
    @standby = []
  end

  def board(vehicles)
    slots = vehicles.map { |vehicle| Deck::Slot.new(vehicle.plate, vehicle.lane_metres) }
    slots.each do |slot|
      deck = @decks.find { |candidate| candidate.room_for?(slot) }
      (deck ? deck.slots : standby) << slot
    end
  end

  def manifest
    @decks.map { |deck| "#{deck.name} (#{deck.used} m): #{deck.slots.map(&:plate).join(", ")}" }
  end
end
