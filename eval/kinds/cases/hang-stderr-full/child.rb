3000.times { |i| warn "warning #{i} " + "x" * 100 }
puts "done"
