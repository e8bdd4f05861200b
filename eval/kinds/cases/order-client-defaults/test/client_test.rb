require "minitest/autorun"
require_relative "../lib/client"

class ClientTest < Minitest::Test
  def test_retries_can_be_turned_off
    assert_equal 1, Client.new(retries: 0).attempts
  end

  def test_the_timeout_is_in_seconds
    assert_equal 2000, Client.new(timeout: 2).patience
  end

  def test_the_agent_can_be_named
    assert_equal "probe", Client.new(agent: "probe").agent
  end

  def test_a_client_tries_four_times
    assert_equal 4, Client.new.attempts
  end
end
