require_relative "lib/cache"
require_relative "lib/card_service"
require_relative "lib/till"

ledger = { "GC-1044" => [5000, -1250], "GC-2210" => [2000], "GC-3087" => [1000, -400] }
till = Till.new(CardService.new(ledger, Cache.new))

puts "Left to pay: #{till.pay(1800, ["GC-1044"])}"
puts till.enquire("GC-2210")
puts "Left to pay: #{till.pay(3100, ["GC-3087", "GC-2210"])}"
