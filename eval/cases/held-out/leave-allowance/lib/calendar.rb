require "date"

class Calendar
  def initialize(holidays)
    @holidays = holidays
  end

  def working_days(dates)
    dates.count { |date| !date.saturday? && !date.sunday? && !@holidays.include?(date) }
  end
end
