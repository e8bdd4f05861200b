class Till
  def initialize(cards)
    @cards = cards
  end

  def enquire(code)
    "Card #{code} holds #{@cards.balance(code)} cents"
  end

  def pay(total, codes)
    codes.inject(total) do |due, code|
      available = @cards.balance(code)
      taken = due > available ? available : due
      @cards.debit(code, taken)
      due - taken
    end
  end
end
