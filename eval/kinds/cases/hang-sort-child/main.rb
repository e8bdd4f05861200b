require_relative "lib/sorter"

puts Sorter.call(%w[pear apple fig])
