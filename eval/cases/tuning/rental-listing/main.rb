require_relative "lib/record"
require_relative "lib/move_in"

cottage = Record.new do |house|
  house.title = "Mill cottage"
  house.weekly_rent = 310
  house.deposit_weeks = 5
end

studio = Record.new do |flat|
  flat.title = "Canal studio"
  flat.weekly_rent = 195
  flat.deposit_week = 4
  flat.key_fee = 20
end

[cottage, studio].each { |listing| puts "#{listing.title}: #{MoveIn.cost(listing)}" }
