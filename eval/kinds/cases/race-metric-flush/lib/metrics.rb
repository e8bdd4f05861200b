class Metrics
  attr_reader :sent

  def initialize
    @pending = []
    @sent = []
  end

  def count(name) = @pending << name

  def flush
    batch = @pending.dup
    sleep 0.1
    @sent.concat(batch)
    @pending.clear
  end
end
