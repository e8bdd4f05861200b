require_relative "lib/policy"
require_relative "lib/scheduler"

volumes = { "db" => :hourly, "uploads" => :nightly, "archive" => :monthly, "logs" => :weekly }
policies = volumes.map { |volume, frequency| Policy.new(volume, frequency) }

Scheduler.new(policies).plan(Time.utc(2024, 3, 1)).each do |volume, time|
  puts "#{volume.ljust(8)} #{time.strftime('%F %R')}"
end
