class Lease
  NOTICE_DAYS = 60

  attr_reader :unit, :rent

  def initialize(unit:, starts_on:, months:, rent:)
    @unit = unit
    @starts_on = starts_on
    @months = months
    @rent = rent
  end

  def ends_on
    @starts_on.next_month(@months).prev_day
  end

  def renewable?(today)
    (today..today + NOTICE_DAYS).cover?(ends_on)
  end
end
