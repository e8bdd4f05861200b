require_relative "lib/show"

show = Show.new("The Tempest", capacity: 60)

script = [
  [:hold, "stalls-club", 8],
  [:hold, "school-trip", 24],
  [:release, "unknown"],
  [:release, "school-trip"],
  [:hold, "coach-party", 30]
]

script.each do |action, *arguments|
  show.public_send(action, *arguments)
  puts "#{action} #{arguments.join(' ')}"
end
