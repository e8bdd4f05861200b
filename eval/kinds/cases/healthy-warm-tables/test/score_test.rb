require "minitest/autorun"
require_relative "../lib/score"

class ScoreTest < Minitest::Test
  def test_a_plain_word = assert_equal(5, Score.play("cat"))
  def test_a_rare_letter = assert_equal(12, Score.play("zoo"))
  def test_a_double_word = assert_equal(10, Score.play("cat", bonus: 2))
end
