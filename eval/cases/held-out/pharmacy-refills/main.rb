require "date"
require_relative "lib/prescription"
require_relative "lib/refill_planner"
require_relative "lib/wholesale_order"

today = Date.new(2025, 4, 14)
planner = RefillPlanner.new([
  Prescription.new("Evans", "metformin", 2, 56, today - 24, 3),
  Prescription.new("Iqbal", "ramipril", 1, 28, today - 5, 5),
  Prescription.new("Novak", "sertraline", 1, 28, today - 26, 0),
  Prescription.new("Obi", "metformin", 3, 84, today - 22, 1)
])

order = WholesaleOrder.new("metformin" => 100, "ramipril" => 56)
puts order.cover(planner.refills(today)).lines
