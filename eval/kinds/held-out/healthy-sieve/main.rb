require_relative "lib/primes"
puts Primes.up_to(60_000).last
