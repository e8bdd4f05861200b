class CardService
  def initialize(ledger, cache)
    @ledger = ledger
    @cache = cache
  end

  def balance(code)
    summary(code)[:balance]
  end

  def debit(code, cents)
    @ledger.fetch(code) << -cents
    @cache.delete("card/#{code}")
  end

  private

  def summary(code)
    @cache.fetch("card/#{code}") do
      movements = @ledger.fetch(code)
      { balance: movements.sum, uses: movements.count(&:negative?) }
    end
  end
end
