require_relative "lib/metrics"

metrics = Metrics.new
metrics.count("boot")
flusher = Thread.new { metrics.flush }
Thread.pass until flusher.stop?
metrics.count("login")
flusher.join
metrics.flush
abort "sent only #{metrics.sent}" unless metrics.sent.size == 2
