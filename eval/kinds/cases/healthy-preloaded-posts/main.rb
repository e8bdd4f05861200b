require_relative "lib/models"

20.times { |n| Post.create!(title: "Draft #{n}", author_id: 1) }
puts Post.includes(:author, comments: :author).map { |post| post.author.name.size + post.comments.size }.sum
letters = 0
Comment.find_each(batch_size: 8) { |comment| letters += comment.body.size }
puts letters
