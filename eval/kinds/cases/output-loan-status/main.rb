require_relative "lib/loan"

loans = [Loan.new("Emma", 8), Loan.new("Moby Dick", 10), Loan.new("Ulysses", 20)]
lines = loans.map { |loan| "#{loan.title}: #{loan.status(10)}" }
puts lines.join("\n")
