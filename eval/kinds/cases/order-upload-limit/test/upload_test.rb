require "minitest/autorun"
require_relative "../lib/upload"

class UploadTest < Minitest::Test
  def test_large_files_are_refused
    Upload.send(:remove_const, :LIMIT)
    Upload.const_set(:LIMIT, 10)
    assert_equal ["is too large"], Upload.new(11).errors
  end

  def test_empty_files_are_refused
    assert_equal ["is empty"], Upload.new(0).errors
  end

  def test_a_photo_is_accepted
    assert_empty Upload.new(900).errors
  end
end
