class Pool
  def initialize(size)
    @size = size
  end

  def map(items, &work)
    inbox = Thread::Queue.new(items.each_with_index.to_a).close
    outbox = Thread::Queue.new

    Array.new(@size) do
      Thread.new do
        while (entry = inbox.pop)
          item, index = entry
          outbox << [index, work.call(item)]
        end
      end
    end.each(&:join)

    Array.new(items.size) { outbox.pop }.sort_by(&:first).map(&:last)
  end
end
