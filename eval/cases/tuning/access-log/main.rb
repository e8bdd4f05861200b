require_relative "lib/log_parser"
require_relative "lib/latency"

requests = LogParser.parse(DATA.read)
puts "#{requests.size} requests"

Latency.new(requests).slowest_by_path.each do |path, millis|
  printf("%-12s %6.0f ms\n", path, millis)
end

__END__
# worker 1 started
GET /health 200 2ms
GET /search 200 340ms
POST /checkout 502
GET /search 200 1.8s
POST /checkout 201 95ms
