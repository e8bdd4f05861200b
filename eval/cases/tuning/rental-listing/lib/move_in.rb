module MoveIn
  module_function

  def cost(listing)
    fees = listing.key_fee || 0
    upfront(listing.weekly_rent, listing.deposit_weeks) + fees
  end

  def upfront(rent, deposit_weeks, advance_weeks = 4)
    rent * advance_weeks + rent * deposit_weeks
  end
end
