require_relative "lib/meeting"

puts Meeting.new("Review", Time.utc(2024, 3, 8, 14, 45), 30)
