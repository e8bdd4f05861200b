require_relative "lib/tagger"

post = Post.new("Threads", [])
Tagger.new(%w[Ruby Locks Speed]).tag(post)
missing = %i[ruby locks speed] - post.tags
raise "tags are missing: #{missing}" if missing.any?
