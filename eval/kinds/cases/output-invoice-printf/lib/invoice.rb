class Invoice
  RATE = 0.19

  def initialize(lines, discount)
    @lines = lines
    @discount = discount
  end

  def gross = @lines.sum { |_, price, count| price * count }
  def net = gross - @discount

  def tax
    (gross * RATE).round(2)
  end

  def total = net + tax
end
