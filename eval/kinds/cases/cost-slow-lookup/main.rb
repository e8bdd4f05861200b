class Rates
  TABLE = { "usd" => 2, "eur" => 3, "gbp" => 4 }
  def fetch(code)
    sleep 0.002
    TABLE[code]
  end
end
class Report
  def initialize = @rates = Rates.new
  def line(order)
    order[:cents] * @rates.fetch(order[:code])
  end
end
r = Report.new
puts (1..150).sum { |n| r.line({ cents: n, code: %w[usd eur gbp][n % 3] }) }
