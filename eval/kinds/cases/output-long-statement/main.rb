require_relative "lib/fees"

1.upto(6000) do |number|
  fee = Fees.for(Fees.balance(number))
  puts "account #{number} fee #{fee}"
end
