require "digest"
require_relative "lib/pool"

ASSETS = {
  "app.css" => "body { margin: 0; font: 16px serif }",
  "robots.txt" => "User-agent: *",
  "app.js" => "document.title = 'Allotment diary'"
}.freeze

def fingerprinted(name, digest)
  extension = File.extname(name)
  "#{File.basename(name, extension)}-#{digest.upcase}#{extension}"
end

digests = Pool.new(2).map(ASSETS.values) do |content|
  digest = Digest::SHA256.hexdigest(content)
  digest[0, 12] if content.size > 16
end

ASSETS.keys.zip(digests) { |name, digest| puts fingerprinted(name, digest) }
