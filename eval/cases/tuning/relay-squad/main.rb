require_relative "lib/gala"

entries = [
  { club: "Otters", best: 61.2 },
  { club: "Marlins", best: 59.8 },
  { club: "Penguins", best: 64.0 },
  { club: "Seals", best: 62.7 }
]

Gala.heats(entries).each.with_index(1) do |heat, number|
  favourite = heat.top_seed
  puts "Heat #{number}: #{favourite[:club]} in the centre lane"
end
