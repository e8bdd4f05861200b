require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_token = assert_equal(2, Request.new(token: "t").headers.size)
  def test_anonymous = assert_equal({ "Accept" => "json" }, Request.new.headers)
end
