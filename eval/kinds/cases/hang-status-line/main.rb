require_relative "lib/status"

puts Status.ask(Status.serve, "PING")
