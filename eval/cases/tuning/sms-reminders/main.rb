require_relative "lib/outbox"

Appointment = Struct.new(:pet, :vet, :time, :phone, keyword_init: true)

outbox = Outbox.new(File.join(__dir__, "config", "messages.yml"))
visit = Appointment.new(pet: "Biscuit", vet: "the nurse", time: "09:40", phone: "555-0142")

outbox.schedule(:booked, visit)
outbox.schedule(:reminder, visit)
outbox.flush { |to, text| puts "#{to}: #{text}" }
