class Policy
  class Invalid < StandardError; end

  HOUR = 3600
  DAY = 24 * HOUR

  attr_reader :volume

  def initialize(volume, frequency)
    @volume = volume
    @interval = seconds_for(frequency)
  end

  def next_run(last_run)
    last_run + @interval
  rescue TypeError
    raise Invalid, "the policy for #{volume} is unusable"
  end

  private

  def seconds_for(frequency)
    case frequency
    when :hourly then HOUR
    when :daily, :nightly then DAY
    when :weekly then 7 * DAY
    end
  end
end
