class Payroll
  def initialize(hours, rate)
    @hours = hours
    @rate = rate
  end

  def net
    basic = [@hours, 40].min * @rate
    overtime = [@hours - 40, 0].max * @rate * 2
    gross = basic + overtime
    pension = [gross / 20, 30].max
    tax = (gross - pension) / 5
    gross - pension - tax
  end
end
