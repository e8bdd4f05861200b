require_relative "lib/spool"

spool = Spool.new
spool.print(%w[cover])
spool.print([])
puts Thread.new { spool.print(%w[report]) }.value
