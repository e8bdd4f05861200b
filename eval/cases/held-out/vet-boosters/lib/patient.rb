require "date"

Dose = Struct.new(:vaccine, :given_on, :clinic, keyword_init: true)

class Patient
  attr_reader :name, :doses

  def initialize(name)
    @name = name
    @doses = []
  end

  def vaccinate(vaccine, on:)
    doses << Dose.new(vaccine: vaccine, given_on: on, clinic: "Mill Lane")
    self
  end

  def latest_doses
    doses.group_by(&:vaccine).values.map(&:last)
  end
end
