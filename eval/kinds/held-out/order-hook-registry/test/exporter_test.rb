require "minitest/autorun"
require_relative "../lib/exporter"

class ExporterTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_a_filters_rows
    Exporter.filter { |row| row[1] > 5 }
    assert_equal "b;9", Exporter.export([["a", 1], ["b", 9]])
  end

  def test_b_empty = assert_equal("", Exporter.export([]))
  def test_c_all_rows = assert_equal("a;1\nb;7", Exporter.export([["a", 1], ["b", 7]]))
end
