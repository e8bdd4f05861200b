require "minitest/autorun"
require_relative "../lib/audit"

class AuditTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_a_names_the_actor = assert_equal("kim left", Audit.as("kim") { Audit.entry("left") })

  def test_b_errors_pass_through
    assert_raises(IOError) { Audit.as("lee") { raise IOError } }
  end

  def test_c_nested = assert_equal("bo x", Audit.as("al") { Audit.as("bo") { Audit.entry("x") } })
  def test_d_default_actor = assert_equal("system booted", Audit.entry("booted"))
end
