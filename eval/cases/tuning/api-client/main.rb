require_relative "lib/client"

versioned = ->(request) { request.tap { |r| r.path = "/v2#{r.path}" } }
client = Parcels::Client.new(versioned, Parcels::Signer.new)

[client.post("/parcels", '{"kg":2}'), client.get("/parcels/81")].each do |request|
  puts "#{request.verb.upcase} #{request.path} #{request.headers.keys.join(", ")}"
end
