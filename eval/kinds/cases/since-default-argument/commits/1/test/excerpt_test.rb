require "minitest/autorun"
require_relative "../lib/excerpt"

class ExcerptTest < Minitest::Test
  def test_a_long_title = assert_equal("A tale of...", Excerpt.title("a tale of two cities"))
end
