require_relative "lib/directory"
require_relative "lib/chart"

directory = Directory.new([
  { id: 1, name: "Helen Osei", cost_centre: "EXEC" },
  { id: 2, name: "Raj Menon", manager_id: 1, cost_centre: "ENG" },
  { id: 3, name: "Lotte Visser", manager_id: 1, cost_centre: "OPS", left: "2025-01-31" },
  { id: 4, name: "Sam Carter", manager_id: 2, cost_centre: "ENG" },
  { id: 5, name: "Ana Ruiz", manager_id: 3, cost_centre: "OPS" },
  { id: 6, name: "Theo Blanc", manager_id: 2, cost_centre: "ENG" }
])

chart = Chart.new("Company")
directory.reporting_lines.each { |person, manager| chart.link(person, manager) }
puts chart.to_dot
