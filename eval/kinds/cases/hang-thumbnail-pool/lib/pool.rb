class Pool
  def initialize(size, &work)
    @jobs = Queue.new
    @workers = Array.new(size) do
      Thread.new do
        while (job = @jobs.pop) != :stop
          work.call(job)
        end
      end
    end
  end

  def add(job) = @jobs << job

  def finish
    @jobs << :stop
    @workers.each(&:join)
  end
end
