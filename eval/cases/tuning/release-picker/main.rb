require "minitest/autorun"
require_relative "lib/channel"

class ChannelTest < Minitest::Test
  def test_ignores_previews
    assert_equal "1.3.0", Channel.new(%w[v1.2.0 v1.3.0 v2.0.0-rc1]).upgrade_from("1.2.0")
  end

  def test_ignores_yanked_releases
    assert_nil Channel.new(%w[v1.2.0 v1.2.1], yanked: %w[v1.2.1]).upgrade_from("1.2.0")
  end

  def test_offers_the_newest
    channel = Channel.new(%w[v1.8.2 v1.9.0 v1.10.1])
    assert_equal "1.10.1", channel.upgrade_from("1.8.2")
  end
end
