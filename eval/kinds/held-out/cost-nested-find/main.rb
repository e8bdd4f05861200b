require_relative "lib/ledger"

invoices = (1..700).map { { id: _1 } }
payments = (1..700).map { { invoice: _1 * 2 } }
puts Ledger.new(payments).unpaid(invoices).size
