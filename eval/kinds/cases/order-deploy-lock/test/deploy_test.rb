require "minitest/autorun"
require_relative "../lib/deploy"

class DeployTest < Minitest::Test
  def test_a_lock_stops_a_deploy
    File.open(Deploy::LOCK, "w") { |file| file.puts "4711" }
    assert_raises(Deploy::Locked) { Deploy.new.run("1.0") }
  end

  def test_notes_are_read
    File.write(Deploy::NOTES, "fixes")
    assert_equal "fixes", Deploy.new.notes
  end

  def test_a_deploy_names_its_version
    assert_equal "deployed 1.1", Deploy.new.run("1.1")
  end
end
