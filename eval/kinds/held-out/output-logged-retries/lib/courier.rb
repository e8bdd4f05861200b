require "logger"

class Courier
  def initialize(log) = (@log = log; @attempts = Hash.new(0))

  def send_all(parcels)
    parcels.each { |parcel| dispatch(parcel) }
  end

  def dispatch(parcel)
    key = parcel[:route]
    @attempts[key] += 1
    @log.info("parcel #{parcel[:id]} attempt #{@attempts[key]}")
  end
end
