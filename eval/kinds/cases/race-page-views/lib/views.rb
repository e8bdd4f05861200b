class Views
  def initialize(log)
    @log = log
    @counts = Hash.new(0)
  end

  def record(path)
    seen = @counts[path]
    @log.call("#{path} had #{seen} views")
    @counts[path] = seen + 1
  end

  def of(path) = @counts[path]
end
