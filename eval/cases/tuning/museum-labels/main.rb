require "erb"
require_relative "lib/collection"

class Wall
  include ERB::Util

  attr_reader :room, :works

  def initialize(room, works)
    @room = room
    @works = works
  end

  path = File.join(__dir__, "templates/wall.html.erb")
  ERB.new(File.read(path), trim_mode: "<>").def_method(self, "to_html", path)
end

works = Collection.read(<<~CSV)
  Title,Year,Medium
  Low Tide,1911,oil; sand
  Study of Hands,,chalk; ink
  The Ferry,1926,woodcut
CSV

puts Wall.new("Room 4", works).to_html
