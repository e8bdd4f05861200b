Request = Struct.new(:first_day, :last_day, :type) do
  def dates
    (first_day...last_day).to_a
  end

  def paid? = type == :annual
end

class Allowance
  CARRY_LIMIT = 5

  def initialize(calendar, days:, carried: 0)
    @calendar = calendar
    @total = days + [carried, CARRY_LIMIT].min
    @requests = []
  end

  def book(request)
    @requests << request
  end

  def remaining
    @total - @requests.select(&:paid?).sum { |request| @calendar.working_days(request.dates) }
  end
end
