require "minitest/autorun"
require_relative "../lib/survey"

class SurveyTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_area = assert_equal(12, Survey.area([1, 2, 3]))
end
