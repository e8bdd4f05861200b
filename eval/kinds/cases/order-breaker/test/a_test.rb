require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_errors = 2.times { assert_equal :failed, Api.new.call { raise IOError } }
  def test_ok = assert_equal(1, Api.new.call { 1 })
end
