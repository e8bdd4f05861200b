require_relative "lib/price_list"

list = PriceList.new
list.load.join
puts list[:tea]
