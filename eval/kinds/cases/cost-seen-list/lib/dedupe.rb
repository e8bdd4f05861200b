module Dedupe
  def self.call(addresses)
    seen = []
    addresses.each do |address|
      key = address.downcase
      seen << key unless seen.include?(key)
    end
    seen
  end
end
