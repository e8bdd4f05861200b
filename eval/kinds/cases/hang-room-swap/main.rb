require_relative "lib/hotel"

beats = 0
Thread.new { loop { sleep 0.05 and beats += 1 } }
hotel = Hotel.new
[Thread.new { hotel.book(2, "Bo") }, Thread.new { hotel.cancel(1) }].each(&:join)
puts "done"
