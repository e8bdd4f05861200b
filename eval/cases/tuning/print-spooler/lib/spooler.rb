class Spooler
  Job = Struct.new(:title, :pages, :duplex)

  def initialize
    @queue = Queue.new
    @worker = Thread.new { drain }
    @worker.report_on_exception = false
  end

  def print_document(title, pages, duplex: false)
    @queue << Job.new(title, pages, duplex)
  end

  def print_booklet(title, pages)
    parts = [Job.new("#{title} cover", 2, false), Job.new(title, pages, true)]
    @queue << parts
  end

  def finish
    @queue.close
    @worker.value
  end

  private

  def drain
    sheets = 0
    while (job = @queue.pop)
      sheets += job.duplex ? (job.pages + 1) / 2 : job.pages
    end
    sheets
  end
end
