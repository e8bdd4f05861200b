class Batch
  def initialize = @queue = Queue.new
  def run(items)
    workers = 2.times.map { Thread.new { work } }
    items.each { |i| @queue << i }
    workers.each(&:join)
    shutdown
  end
  def work
    while (item = @queue.pop)
      item * 2
    end
  end
  def shutdown = @queue.close
end
