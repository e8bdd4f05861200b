require_relative "lib/dedupe"

puts Dedupe.call((1..3000).map { |n| "User#{n % 2500}@example.com" }).last
