module Fare
  class << self
    attr_accessor :base
  end
  self.base = 300
  EXTRAS = []

  def self.price(age)
    full = base + EXTRAS.sum + ENV.fetch("SURCHARGE", "0").to_i
    age < 16 ? full / 3 : full
  end
end
