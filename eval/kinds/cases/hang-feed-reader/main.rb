require_relative "lib/feed"

Thread.new { sleep 0.1 while true }
Feed.new([{ title: " One " }, { title: "Two" }, { summary: "Three" }]).each_title { |title| puts title }
