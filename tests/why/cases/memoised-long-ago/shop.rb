module Shop
  def self.currency = @settings[:currency]

  def self.load
    @settings ||= { currency: { "code" => "EUR" }[:code] }
  end
end
