require "minitest/autorun"
require_relative "lib/index"

class IndexTest < Minitest::Test
  def setup
    @index = Index.new
    @index.scan(4, "The anatomy of a sail")
  end

  def test_skips_stop_words
    assert_equal 2, @index.size
    assert_nil @index.entry("the")
  end

  def test_lists_a_page_once
    @index.scan(4, "Sail and sail")
    assert_equal "sail, 4", @index.entry("sail")
  end

  def test_lists_only_the_pages_of_the_term
    @index.scan(9, "Knots")
    @index.scan(12, "Reefing the sail")
    assert_equal "sail, 4, 12", @index.entry("sail")
  end
end
