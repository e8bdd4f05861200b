require_relative "lib/job"
job = Job.new
job.start
sleep 0.05 until job.done?
puts "ok"
