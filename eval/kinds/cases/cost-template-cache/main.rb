require_relative "lib/views"

bytes = (1..3000).sum { |id| Views.render(%w[home cart][id % 2], { id: id }).size }
puts "#{bytes} bytes sent"
