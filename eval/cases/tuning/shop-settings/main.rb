require "yaml"
require_relative "lib/settings"
require_relative "lib/basket"

settings = Settings.new(YAML.safe_load(<<~YAML))
  postage: 4
  support_hours: 9 to 5
YAML

puts settings.banner if settings.banner
puts Basket.new(settings, [35, 20])
puts Basket.new(settings, [12, 9])
