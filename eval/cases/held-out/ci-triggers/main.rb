require_relative "lib/workflow"
require_relative "lib/dispatcher"

dispatcher = Dispatcher.new(Workflow.load_all(File.join(__dir__, "workflows")))

[Event.new("push", "main"), Event.new("pull_request", "search-box")].each do |event|
  runs = dispatcher.runs_for(event)
  puts "#{event.type} on #{event.branch}: #{runs.map(&:name).join(", ")} (#{runs.sum(&:minutes)} min)"
end
