require_relative "lib/batch"
Thread.new { loop { sleep 1 } }
Batch.new.run([1, 2, 3])
