require_relative "lib/models"

ids = (1..25).to_a
titles = ids.map do |id|
  Post.find(id).title
end
puts titles.last
