require "json"

class Prices
  def initialize(path) = @path = path

  def rates
    JSON.parse(File.read(@path))
  end

  def convert(cents, currency)
    (cents * rates.fetch(currency)).round
  end
end
