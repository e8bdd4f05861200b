require "minitest/autorun"
require_relative "../lib/invoices"

class InvoicesTest < Minitest::Test
  def test_one_item
    assert_equal "Tea: 4\nDue: 4", Invoices.print("tea; 4; 1")
  end

  def test_several_items
    assert_equal "Tea: 8\nJam: 3\nDue: 11", Invoices.print("tea; 4; 2\njam; 1.50; 2")
  end

  def test_small_change
    assert_equal "Tea: 4.25\nOil: 6.02\nDue: 10.27", Invoices.print("tea; 4.25; 1\noil; 3.01; 2")
  end
end
