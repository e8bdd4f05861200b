require "set"

class Bank
  attr_reader :credits

  def initialize = @credits = []

  def credit(customer, cents)
    sleep 0.02
    @credits << [customer, cents]
  end
end

class Coupons
  def initialize(bank)
    @bank = bank
    @used = Set.new
  end

  def redeem(code, customer)
    return if @used.include?(code)

    @bank.credit(customer, 500)
    @used << code
  end
end
