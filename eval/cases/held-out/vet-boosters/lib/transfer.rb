require "json"

class Transfer
  def initialize(payload)
    @record = JSON.parse(payload)
  end

  def to_patient
    Patient.new(@record["name"]).tap do |patient|
      @record["history"].each { |entry| patient.doses << dose_from(entry) }
    end
  end

  private

  def dose_from(entry)
    Dose.new(vaccine: entry["product"].downcase.to_sym, given_on: entry["date"], clinic: @record["practice"])
  end
end
