require_relative "lib/invoice"

invoice = Invoice.new([["lamp", 30.0, 2], ["bulb", 4.0, 10]], 10.0)
{ "Net" => invoice.net, "VAT" => invoice.tax, "Total" => invoice.total }.each do |label, amount|
  printf("%-6s %8.2f\n", label, amount)
end
