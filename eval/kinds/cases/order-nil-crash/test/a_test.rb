require "minitest/autorun"
require_relative "../lib/a"
class ATest < Minitest::Test
  def test_without
    App.logger = nil
    assert Job.new.quiet?
  end
  def test_run = assert_equal(:done, Job.new.run)
end
