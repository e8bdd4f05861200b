require "minitest/autorun"
require_relative "../lib/words"

class WordsTest < Minitest::Test
  def teardown = Words.table = nil

  def test_a_known_word = assert_equal("Hello", Words.find("en.hello"))
  def test_a_path = assert_equal(%i[en bye], Words.path("en.bye"))
  def test_a_missing_word = assert_equal("missing: en.bye", Words.find("en.bye"))
end
