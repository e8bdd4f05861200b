require "date"
require_relative "lib/policy"
require_relative "lib/watch"

certificates = [
  Certificate.new("www.shop.example", Date.new(2025, 8, 30)),
  Certificate.new("api.shop.example", Date.new(2025, 6, 4)),
  Certificate.new("legacy.shop.example", Date.new(2024, 1, 1)),
  Certificate.new("mail.shop.example", Date.new(2025, 6, 18))
]
watch = Watch.new(Policy.from_file(File.join(__dir__, "production.conf")), Date.new(2025, 6, 1))

watch.findings(certificates).each { |level, group| puts "#{level}: #{group.map(&:host).join(", ")}" }
