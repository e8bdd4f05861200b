module Shop
  Config = Struct.new(:rate, :currency)
  def self.config = @config ||= Config.new(20, "EUR")
  def self.reset! = @config = nil
  def self.with(rate)
    old, config.rate = config.rate, rate
    yield
  ensure
    config.rate = old
  end
  def self.gross(n) = "#{n + n * config.rate / 100} #{config.currency}#{ENV["SUFFIX"]}"
end
