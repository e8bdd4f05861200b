require "minitest/autorun"
require_relative "../lib/post"

class PostTest < Minitest::Test
  def test_the_path = assert_equal("/posts/hello-world", Post.new("Hello World").path)
end
