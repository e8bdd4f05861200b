def product(left, right)
  columns = right.transpose
  left.map { |row| columns.map { |column| row.zip(column).sum { |a, b| a * b } } }
end

matrix = Array.new(30) { |row| Array.new(30) { |column| (row * column) % 7 } }
puts product(matrix, matrix).sum(&:sum)

points = Array.new(150) { |n| [n * 37 % 101, n * 53 % 103] }
depots = Array.new(120) { |n| [n * 11 % 101, n * 17 % 103] }
puts points.map { |x, y| depots.min_by { |a, b| (a - x).abs + (b - y).abs } }.uniq.size
