# frozen_string_literal: true

class Round
  Visit = Struct.new(:patient, :ward, :note, keyword_init: true)

  def initialize(directory)
    @directory = directory
    @visits = []
  end

  def add(patient, bed: nil, note: nil)
    @visits << Visit.new(patient:, ward: @directory.ward_for(bed), note:)
    self
  end

  def sheet
    @visits.each_with_index.map do |visit, index|
      contact = visit.ward.values_at("name", "pager").join(" x")
      ["#{index + 1}.", visit.patient, contact, visit.note].compact.join("  ")
    end
  end
end
