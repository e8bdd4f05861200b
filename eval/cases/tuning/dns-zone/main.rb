require_relative "lib/zone"

zone = Zone.new("example.org") do
  a "www", "192.0.2.10"
  srv "_sip._tcp", "voice.example.org", 5060
  mx "mail.example.org", priority: 20
end

puts zone.export
