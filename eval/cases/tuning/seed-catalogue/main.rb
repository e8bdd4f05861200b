require "ostruct"
require_relative "lib/search"

packets = [
  OpenStruct.new(name: "Broad bean", months: 2..4, stock: 0),
  OpenStruct.new(name: "Radish", months: 3..8, stock: 40),
  OpenStruct.new(name: "Kale", months: 5..7, stock: 12)
]

def show(page)
  puts page.heading
  puts page.note if page.note
  page.packets.each_with_index do |packet, index|
    puts "  #{index + 1}. #{packet.name}"
  end
end

search = Search.new(packets)
pages = [3, 6].map { |month| search.sowable_in(month) }
pages.each { |page| show(page) }
