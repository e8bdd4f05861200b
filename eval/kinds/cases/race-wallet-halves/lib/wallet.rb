class Wallet
  def initialize
    @lock = Mutex.new
    @balance = 0
  end

  def balance = @lock.synchronize { @balance }

  def balance=(cents)
    @lock.synchronize { @balance = cents }
  end
end
