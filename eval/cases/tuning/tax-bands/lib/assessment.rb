class Assessment
  def initialize(income, bands)
    @income = income
    @bands = bands
  end

  def due
    return 0 if @income.zero?

    @bands.sum do |band|
      taxable = @income.clamp(band["from"], band["to"]) - band["from"]
      taxable * band["rate"]
    end
  end
end
