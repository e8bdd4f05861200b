class Account
  def initialize(payments) = @payments = payments

  def overdrawn?
    @overdrawn ||= @payments.each_cons(2).any? { |left, right| left + right < 0 }
  end

  def fee(amount) = overdrawn? ? amount / 10 : 0
end
