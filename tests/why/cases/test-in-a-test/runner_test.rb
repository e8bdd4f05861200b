require "minitest/autorun"

class Leaving < Minitest::Test
  def leave = exit
end

class RunnerTest < Minitest::Test
  def test_an_exit_passes_through = assert_raises(SystemExit) { Leaving.new("leave").run }
end
