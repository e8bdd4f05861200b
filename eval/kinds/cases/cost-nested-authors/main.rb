require_relative "lib/models"

def voices(post) = post.comments.map { |comment| comment.author.name }.uniq

posts = Post.includes(:comments).to_a
puts posts.sum { |post| voices(post).size }
