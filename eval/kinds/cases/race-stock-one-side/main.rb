require_relative "lib/stock"

stock = Stock.new(10)
shipping = Thread.new { stock.ship(3) }
Thread.pass until shipping.stop?
Thread.new { stock.receive(5) }.join
shipping.join
abort "#{stock.units} units, not 12" unless stock.units == 12
