require_relative "lib/roster"

Roster.new(["Ana-Lu", "Omar Haddad", "Jo-Bea"]).save("badges.csv")
puts "saved"
