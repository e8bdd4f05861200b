require_relative "lib/attendee"
require_relative "lib/badge"
require_relative "lib/print_run"

puts PrintRun.sheets([
  Attendee.new("Noor Haddad", company: "Tern", title: "CTO", roles: [:speaker]),
  Attendee.new("Ben Adler"),
  Attendee.new("Yuki Sato", roles: [:speaker]),
  Attendee.new("Carla Mendes", company: "Fieldwork", roles: [:crew])
])
