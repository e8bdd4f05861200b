require_relative "lib/account"

account = Account.new((1..200).to_a)
puts (1..500).sum { |amount| account.fee(amount) }
