class Cache
  def initialize(limit)
    @limit = limit
    @entries = {}
  end

  def fetch(key)
    @entries.shift if @entries.size >= @limit
    @entries[key] ||= yield
  end
end

class Worker
  ROLES = %w[admin editor viewer].freeze

  def initialize
    @queue = []
    @cache = Cache.new(100)
  end

  def enqueue(job) = @queue << job
  def allowed?(role) = ROLES.include?(role)

  def drain
    done = 0
    while (job = @queue.shift)
      done += @cache.fetch(job) { job * 2 } if allowed?("editor")
    end
    done
  end
end

worker = Worker.new
3000.times { |job| worker.enqueue(job) }
puts worker.drain
