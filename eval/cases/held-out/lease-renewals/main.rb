require_relative "lib/lease"
require_relative "lib/rent_roll"

today = Date.new(2025, 5, 10)
leases = RentRoll.new(File.join(__dir__, "leases.csv")).leases

leases.select { |lease| lease.renewable?(today) }.each do |lease|
  puts "#{lease.unit} ends #{lease.ends_on}: offer #{(lease.rent * 1.03).round}"
end
