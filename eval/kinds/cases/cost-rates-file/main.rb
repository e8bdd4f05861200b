require_relative "lib/prices"

File.write("rates.json", JSON.generate((1..150).to_h { |n| ["C#{n}", 1 + n / 100.0] }))
prices = Prices.new("rates.json")
puts (1..600).sum { |n| prices.convert(n, "C#{n % 150 + 1}") }
