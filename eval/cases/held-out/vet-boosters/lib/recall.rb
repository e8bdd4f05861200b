class Recall
  PROTECTION_DAYS = { lepto: 365, rabies: 1095, parvo: 1095 }.freeze

  def initialize(today, notice: 30)
    @horizon = today + notice
  end

  def letters(patients)
    patients.flat_map do |patient|
      patient.latest_doses.filter_map do |dose|
        due = dose.given_on + PROTECTION_DAYS.fetch(dose.vaccine)
        "#{patient.name}: #{dose.vaccine} due #{due}" if due <= @horizon
      end
    end
  end
end
