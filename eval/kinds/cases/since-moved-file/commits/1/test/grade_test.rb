require "minitest/autorun"
require_relative "../lib/grade"

class GradeTest < Minitest::Test
  def test_the_edge_of_b = assert_equal("B", Grade.new([70, 80]).letter)
end
