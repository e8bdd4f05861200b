require_relative "lib/webhook"
require_relative "lib/timeline"

timeline = Timeline.new
webhook = Webhook.new(timeline)
File.foreach(File.join(__dir__, "deliveries.jsonl")) { |body| webhook.receive(body) }

puts timeline.lines
