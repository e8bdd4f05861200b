require_relative "lib/pool"
Thread.new { loop { sleep 1 } }
pool = Pool.new(2)
%w[1 x 2 y 3].each do |n|
  puts pool.with { Integer(n) }
rescue ArgumentError
  puts "bad"
end
