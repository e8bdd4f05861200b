require "logger"
require "stringio"
class Backoff
  def delay(n)
    base = 500 / 1000
    base * 2**n
  end
end
io = StringIO.new
log = Logger.new(io)
3.times { |n| log.info { "attempt #{n}: retry in #{Backoff.new.delay(n)}s" } }
puts io.string
