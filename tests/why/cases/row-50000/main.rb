require "json"

def row(number) = number == 50_000 ? { "Price" => number } : { "price" => number }

total = 0
(1..60_000).each do |number|
  fields = JSON.parse(JSON.generate(row(number)))
  price = fields["price"]
  JSON.generate(fields)
  fields.clear
  total += price
end
