class Pool
  def initialize(size)
    @free = Queue.new
    size.times { |n| @free << "conn#{n}" }
  end
  def with
    conn = @free.pop
    result = yield conn
    @free << conn
    result
  end
end
