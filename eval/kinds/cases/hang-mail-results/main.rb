require_relative "lib/campaign"

puts Campaign.new.send_to(%w[ada@example.com bo cy@example.com])
