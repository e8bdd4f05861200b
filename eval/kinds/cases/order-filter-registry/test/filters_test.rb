require "minitest/autorun"
require_relative "../lib/filters"

class FiltersTest < Minitest::Test
  def test_a_filter_can_be_added
    Filters.register { |text| text.upcase }
    assert_equal "A", Filters.apply("a")
  end

  def test_digits_stay
    assert_equal "12", Filters.apply("12")
  end

  def test_text_is_only_trimmed
    assert_equal "note", Filters.apply(" note ")
  end
end
