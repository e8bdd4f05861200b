# frozen_string_literal: true

module WallChart
  def self.print(boards, out = $stdout)
    boards.each do |board|
      gap = (board.white.rating - board.black.rating).abs
      out.puts "#{board.number}. #{board.white.name} v #{board.black.name} (#{gap})"
    end
  end
end
