require_relative "lib/lot"
require_relative "lib/settlement"

clock = Lot.new("Bracket clock", reserve: 800)
atlas = Lot.new("County atlas", reserve: 400)
chair = Lot.new("Windsor chair", reserve: 150)
clock.bids.push(Bid.new(12, 780), Bid.new(31, 850))
atlas.bids.push(Bid.new(12, 340))

lots = [clock, atlas, chair].each(&:close)
puts atlas.accept_after_sale(Bid.new(12, 380))

Settlement.new(lots).invoices.each { |paddle, total| puts "Paddle #{paddle} owes #{total}" }
