# frozen_string_literal: true

require_relative "lib/directory"
require_relative "lib/round"

round = Round.new(Directory.new(File.join(__dir__, "config/wards.yml")))
round.add("P-1042", note: "awaiting a bed")
     .add("P-0977", bed: "5-B")
     .add("P-1003", bed: "3-A", note: "fasting")

puts round.sheet
