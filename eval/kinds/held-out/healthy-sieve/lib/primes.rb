module Primes
  def self.up_to(limit)
    crossed = Array.new(limit + 1, false)
    found = []
    (2..limit).each do |n|
      next if crossed[n]

      found << n
      (n * n).step(limit, n) { |multiple| crossed[multiple] = true }
    end
    found
  end
end
