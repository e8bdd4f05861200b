require_relative "lib/quote"
print Quote.new([["Paint", 120], ["Labour", 380]]).render
