require "active_support"
require "active_support/cache"

CACHE = ActiveSupport::Cache::MemoryStore.new

class Catalogue
  def initialize(prices) = @prices = prices

  def price(sku)
    CACHE.fetch("price/#{sku}") { @prices.fetch(sku) }
  end

  def total(skus) = skus.sum { |sku| price(sku) }
end
