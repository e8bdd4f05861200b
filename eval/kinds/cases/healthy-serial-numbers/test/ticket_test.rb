require "minitest/autorun"
require_relative "../lib/ticket"

class TicketTest < Minitest::Test
  def test_serials_differ
    refute_equal Ticket.new("A1", 100).serial, Ticket.new("A2", 100).serial
  end

  def test_the_stub_shows_the_price
    serial = Ticket.new("B4", 1250).serial
    assert_equal "No. #{serial}, seat B4, 12.50", Ticket.find(serial).stub
  end
end
