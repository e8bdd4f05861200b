require "minitest/autorun"
require_relative "../lib/handle"

class HandleTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_reserved_in_capitals = refute(Handle.new("Admin").valid?)
  def test_plain = assert(Handle.new("ines").valid?)
end
