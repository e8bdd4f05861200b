class Uploader
  Busy = Class.new(StandardError)
  LIMIT = 3

  def initialize(&transport) = @transport = transport

  def upload(name)
    attempts = 0
    @transport.call(name)
    :sent
  rescue Busy
    attempts += 1
    sleep 0.01 * attempts
    retry if attempts < LIMIT
    :given_up
  end
end
