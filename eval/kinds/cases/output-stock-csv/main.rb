require "csv"
require_relative "lib/stock"

stock = Stock.new
[["nuts", :delivery, 50], ["bolts", :delivery, 20], ["bolts", :sale, 20], ["nuts", :sale, 5], ["bolts", :return, 15]]
  .each { |move| stock.book(*move) }
CSV.open("levels.csv", "w") do |csv|
  stock.levels.each { |item, level| csv << [item, level] }
end
