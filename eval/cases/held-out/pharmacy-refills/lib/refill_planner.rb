class RefillPlanner
  LEAD_DAYS = 7
  SUPPLY_DAYS = 28

  def initialize(prescriptions)
    @prescriptions = prescriptions
  end

  def refills(today)
    due = @prescriptions.select { |script| script.runs_out_on <= today + LEAD_DAYS }
    due.map do |script|
      next if script.repeats.zero?

      script.repeats -= 1
      Refill.new(script.patient, script.drug, script.per_day * SUPPLY_DAYS, script.runs_out_on)
    end
  end
end
