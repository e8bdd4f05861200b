require "json"

class Cache
  def initialize
    @entries = {}
  end

  def fetch(key)
    return JSON.parse(@entries[key]) if @entries.key?(key)

    yield.tap { |value| @entries[key] = JSON.generate(value) }
  end

  def delete(key) = @entries.delete(key)
end
