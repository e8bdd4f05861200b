ready = false
Thread.new { sleep 0.1 and ready = true }
sleep 0.01 until ready

attempts = 0
begin
  attempts += 1
  raise IOError, "busy" if attempts < 4
rescue IOError
  retry if attempts < 5
  raise
end
puts attempts
