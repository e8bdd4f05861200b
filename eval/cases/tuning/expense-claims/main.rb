class Claim
  PENCE_PER_MILE = 45
  MEAL_CAP = 2500

  attr_reader :who, :amount

  def initialize(who, kind, **details)
    @who = who
    @amount = send(:"price_#{kind}", **details)
  end

  private

  def price_meal(receipt:, guests: 0)
    [receipt, MEAL_CAP * (guests + 1)].min
  end

  def price_rail(fare:, **)
    fare
  end

  def price_mileage(legs:)
    legs.map { |miles| miles * PENCE_PER_MILE }
  end
end

def totals(claims)
  claims.each_with_object(Hash.new { |h, k| h[k] = [] }) { |claim, acc| acc[claim.who] << claim.amount }
        .transform_values { |amounts| amounts.inject(0, :+) }
end

claims = [
  Claim.new("sales", :meal, receipt: 6100, guests: 1),
  Claim.new("support", :rail, fare: 4280, railcard: false),
  Claim.new("support", :mileage, legs: [12, 31]),
  Claim.new("sales", :rail, fare: 1900)
]

totals(claims).each { |team, pence| puts "#{team}: #{pence / 100.0}" }
