require_relative "lib/marks"

puts "Grade:"
p Marks.new([61, 90, 83, 70]).grade
