require_relative "lib/review_queue"
require_relative "lib/link_filter"
require_relative "lib/dashboard"

posts = [
  Post.new(901, "marta", "Guides: https://a.example/one and https://a.example/two"),
  Post.new(902, "kev77", "Only a fool would prune in May."),
  Post.new(903, "dealz", "Seeds at https://b.example/x or https://b.example/y"),
  Post.new(904, "olu", "Anyone selling a bicycle?")
]
queue = ReviewQueue.new
3.times { queue.file(posts[1], "rude") }
LinkFilter.new(queue, trusted: ["marta"]).scan(posts)
queue.file(posts[3], "off topic")

puts Dashboard.rows(queue)
