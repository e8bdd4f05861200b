module TopUp
  def self.call(wallet, cents)
    before = wallet.balance
    sleep 0.01
    wallet.balance = before + cents
  end
end
