require_relative "resilience"

class Gazetteer
  PLACES = [
    ["Newport", "Wales", 51.58, -2.99],
    ["Newport", "Isle of Wight", 50.70, -1.29],
    ["Bath", "Somerset", 51.38, -2.36]
  ].freeze

  def lookup(town, region: nil)
    _, _, lat, lon = PLACES.find { |name, area| name == town && [nil, area].include?(region) }
    { lat: lat, lon: lon }
  end
end

class Locator
  include Resilience

  def initialize(source = Gazetteer.new)
    @source = source
  end

  def locate(address)
    town, region = address.split(", ")
    return with_retries { @source.lookup(town) } unless region

    with_retries { @source.lookup(town, county: region) }
  end
end
