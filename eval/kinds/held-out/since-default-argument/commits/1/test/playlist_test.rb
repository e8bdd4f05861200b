require "minitest/autorun"
require_relative "../lib/playlist"

class PlaylistTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  TRACKS = [{ title: "a", plays: 1 }, { title: "b", plays: 9 }, { title: "c", plays: 5 }, { title: "d", plays: 7 }].freeze
  def test_top = assert_equal(%w[b d c], Playlist.new(TRACKS).titles)
  def test_one = assert_equal(%w[b], Playlist.new(TRACKS, limit: 1).titles)
end
