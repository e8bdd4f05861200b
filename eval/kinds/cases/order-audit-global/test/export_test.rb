require "minitest/autorun"
require_relative "../lib/export"

class ExportTest < Minitest::Test
  def test_a_dry_run_writes_nothing
    $dry_run = true
    export = Export.new
    export.run([[1, 2]])
    assert_empty export.sink
  end

  def test_rows_are_counted
    assert_equal 2, Export.new.run([[1], [2]])
  end

  def test_rows_reach_the_sink
    export = Export.new
    export.run([[1, 2], [3, 4]])
    assert_equal ["1;2", "3;4"], export.sink
  end
end
