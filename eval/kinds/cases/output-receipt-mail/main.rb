require_relative "lib/receipt"

outbox = [Receipt.new("kim", 8000, 6000).body]
puts "#{outbox.size} mail queued"
