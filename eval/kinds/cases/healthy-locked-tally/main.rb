words = Queue.new
lock = Mutex.new
tally = Hash.new(0)
workers = Array.new(3) do
  Thread.new do
    while (word = words.pop)
      lock.synchronize do
        seen = tally[word]
        sleep 0.001
        tally[word] = seen + 1
      end
    end
  end
end
(%w[tea jam tea rice] * 5).each { |word| words << word }
words.close
workers.each(&:join)
abort "miscounted: #{tally}" unless tally["tea"] == 10
