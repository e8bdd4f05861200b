require_relative "lib/host"
require_relative "lib/plan"

hosts = [
  Transcode::Host.new("render-1", cores: 4),
  Transcode::Host.new("build-2", cores: 6, shared: true),
  Transcode::Host.new("edge-7", cores: 1, shared: true)
]

plans = hosts.to_h { |host| [host.name, Transcode::Plan.new(1450, host.workers)] }
plans.each_pair { |name, plan| puts "#{name}: #{plan.chunks.inspect}" }
