require "date"
require_relative "lib/climate"
require_relative "lib/installation"
require_relative "lib/quote"

quote = Quote.new(Installation.new(panels: 10, watts: 410), Climate.new("leeds"), tariff: 0.27)
puts quote.rows(Date.new(2025, 9, 1), 6)
