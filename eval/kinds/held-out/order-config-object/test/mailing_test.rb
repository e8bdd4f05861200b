require "minitest/autorun"
require_relative "../lib/mailing"

class MailingTest < Minitest::Test
  i_suck_and_my_tests_are_order_dependent!

  def test_a_signs = assert_equal("The team", Mailing.letter("Hi").last)

  def test_b_wraps_narrow
    Mailing.configure { |settings| settings.width = 8 }
    assert_equal ["one two", "three"], Mailing.letter("one two three")[0, 2]
  end

  def test_c_keeps_short_text_whole = assert_equal(2, Mailing.letter("see you at nine").size)
end
