class PriceTag
  SIGNS = { "EUR" => "€", "GBP" => "£" }.freeze

  def initialize(cents) = @cents = cents
  def currency = ENV.fetch("SHOP_CURRENCY", "EUR")
  def to_s = format("%s%.2f", SIGNS.fetch(currency), @cents / 100.0)
end
