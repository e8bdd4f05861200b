class Schedule
  def initialize(cents, months)
    @cents = cents
    @instalment = cents / months
  end

  def months
    balance = @cents
    count = 0
    until balance.zero?
      count += 1
      balance -= @instalment
    end
    count
  end
end
