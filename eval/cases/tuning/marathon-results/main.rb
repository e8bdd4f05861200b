require_relative "lib/finish_line"

laptop = FinishLine.new
laptop.record("114", "open", "2:31:07")
saved = laptop.checkpoint

spare = FinishLine.new
spare.restore(saved)
spare.record("207", "veteran", "2:48:55")
spare.record("031", "open", "2:50:12")
spare.record("088", "open", "2:52:40")
spare.record("266", "veteran", "3:01:19")

%w[veteran open].each { |category| puts "#{category}: #{spare.podium(category).join(", ")}" }
