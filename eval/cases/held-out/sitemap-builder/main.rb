require "date"
require_relative "lib/site"
require_relative "lib/sitemap"

site = Site.new("https://pottery.example", [
  Page.new(path: "about", updated: Date.new(2024, 11, 2)),
  Page.new(path: "classes", updated: Date.new(2025, 1, 9), locales: %w[en cy]),
  Page.new(path: "kiln-hire", updated: Date.new(2025, 1, 20), draft: true),
  Page.new(path: "terms", updated: Date.new(2023, 6, 1))
])

puts Sitemap.new(site.entries).to_xml
