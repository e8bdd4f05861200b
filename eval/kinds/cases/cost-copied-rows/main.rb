def page(number) = Array.new(5) { |index| number * 5 + index }

rows = []
2500.times do |number|
  rows += page(number)
end
puts rows.sum
