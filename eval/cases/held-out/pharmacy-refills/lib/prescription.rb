Prescription = Struct.new(:patient, :drug, :per_day, :supplied, :filled_on, :repeats) do
  def runs_out_on = filled_on + supplied / per_day
end

Refill = Struct.new(:patient, :drug, :quantity, :needed_by)
