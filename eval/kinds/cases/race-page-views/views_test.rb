require "minitest/autorun"
require_relative "lib/views"

class ViewsTest < Minitest::Test
  def setup = @views = Views.new(->(_line) { sleep 0.002 })

  def test_one_visitor
    3.times { @views.record("/") }
    assert_equal 3, @views.of("/")
  end

  def test_many_visitors
    Array.new(4) { Thread.new { 5.times { @views.record("/") } } }.each(&:join)
    assert_equal 20, @views.of("/")
  end
end
