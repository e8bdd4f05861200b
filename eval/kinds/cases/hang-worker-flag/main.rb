require_relative "lib/worker"
w = Worker.new
w.start
sleep 0.1
w.stop
