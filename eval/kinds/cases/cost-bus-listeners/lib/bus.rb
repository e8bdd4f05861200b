module Bus
  @listeners = Hash.new { |all, topic| all[topic] = [] }

  def self.subscribe(topic, &listener)
    @listeners[topic] << listener
  end

  def self.publish(topic) = @listeners[topic].each(&:call)
end

class Job
  def initialize(number)
    @number = number
    Bus.subscribe(:shutdown) { @stopped = true }
  end

  def run = @stopped ? 0 : @number * 2
end
