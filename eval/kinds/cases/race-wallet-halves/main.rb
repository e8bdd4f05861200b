require_relative "lib/top_up"
require_relative "lib/wallet"

wallet = Wallet.new
[500, 700, 300].map { |cents| Thread.new { TopUp.call(wallet, cents) } }.each(&:join)
abort "the balance is #{wallet.balance}" if wallet.balance != 1500
