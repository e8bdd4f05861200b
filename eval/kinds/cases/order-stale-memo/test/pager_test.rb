require "minitest/autorun"
require_relative "../lib/pager"

class PagerTest < Minitest::Test
  def teardown = ENV.delete("PAGE_SIZE")

  def test_a_short_list_has_one_page
    assert_equal 1, Pager.pages(3)
  end

  def test_the_page_size_can_be_set
    ENV["PAGE_SIZE"] = "5"
    assert_equal 4, Pager.pages(18)
  end
end
