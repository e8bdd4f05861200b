class Shipping
  FREE_FROM = 50_000
  HEAVY = 20

  def initialize(cents, kilos)
    @cents = cents
    @kilos = kilos
  end

  def price
    return 0 if @cents >= FREE_FROM

    @kilos > HEAVY ? 950 : 400
  end

  def express = price + 600
end
