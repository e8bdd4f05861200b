class Uplink
  class Busy < StandardError; end

  def transmit(_frame) = raise(Busy, "channel busy")

  def deliver(frame)
    tries = 0
    transmit(frame)
  rescue Busy
    tries += 1
    sleep 0.005
    retry if tries < 4
    :dropped
  end
end
