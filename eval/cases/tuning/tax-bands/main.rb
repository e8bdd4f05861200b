require_relative "lib/tax_table"
require_relative "lib/assessment"

table = TaxTable.new(2024)

[0, 31_000, 72_500].each do |income|
  puts "#{income}: #{Assessment.new(income, table.bands).due.round}"
end
