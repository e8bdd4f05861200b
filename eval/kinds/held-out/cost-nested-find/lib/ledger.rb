class Ledger
  def initialize(payments) = @payments = payments

  def unpaid(invoices)
    invoices.reject do |invoice|
      @payments.find { |payment| payment[:invoice] == invoice[:id] }
    end
  end
end
