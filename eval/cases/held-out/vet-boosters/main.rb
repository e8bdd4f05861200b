require_relative "lib/patient"
require_relative "lib/transfer"
require_relative "lib/recall"

bramble = Patient.new("Bramble").vaccinate(:lepto, on: Date.new(2024, 4, 2))
pixel = Transfer.new(<<~JSON).to_patient
  {"name": "Pixel", "practice": "Harbour Vets",
   "history": [{"product": "Lepto", "date": "2023-05-11"}, {"product": "Rabies", "date": "2022-03-30"}]}
JSON
pixel.vaccinate(:lepto, on: Date.new(2024, 5, 20))

puts Recall.new(Date.new(2025, 3, 15)).letters([bramble, pixel])
