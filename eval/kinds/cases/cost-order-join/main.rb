require_relative "lib/report"

customers = (1..400).map { |id| Customer.new(id, %w[north south][id % 2]) }
orders = (1..600).map { |n| Order.new(n * 37 % 400 + 1, n) }
p Report.new(customers, orders).by_region
