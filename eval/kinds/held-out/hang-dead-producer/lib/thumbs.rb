class Thumbs
  def initialize(files) = (@files = files; @queue = Queue.new)

  def produce
    Thread.new do
      Thread.current.report_on_exception = false
      @files.each { |file| @queue << file.fetch(:width) / 4 }
      @queue << :done
    end
  end

  def run
    produce
    Thread.new { loop { sleep 0.2 } }
    sizes = []
    while (size = @queue.pop) != :done
      sizes << size
    end
    sizes
  end
end
