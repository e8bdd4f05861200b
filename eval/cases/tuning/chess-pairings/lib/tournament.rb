# frozen_string_literal: true

Player = Struct.new(:name, :rating, :withdrawn)

class Tournament
  Board = Data.define(:number, :white, :black)

  def initialize(players)
    @players = players
  end

  def next_round
    ranked = @players.reject(&:withdrawn).sort_by { -_1.rating }
    ranked.each_slice(2).with_index(1).map do |(white, black), number|
      Board.new(number:, white:, black:)
    end
  end
end
