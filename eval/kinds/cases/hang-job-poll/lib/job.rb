class Job
  def initialize = @state = :queued
  def start
    Thread.new do
      @state = :running
      sleep 0.05
      @state = :complete
    end
  end
  def done? = @state == :completed
end
