require_relative "lib/ticker"

ticker = Ticker.new
total = 0
30_000.times { |request| total += ticker.handle(request) }
puts total
