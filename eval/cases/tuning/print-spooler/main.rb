require_relative "lib/spooler"

spooler = Spooler.new
spooler.print_document("Agenda", 1)
spooler.print_document("Minutes", 7, duplex: true)
spooler.print_booklet("Annual report", 24)
spooler.print_document("Sign-in sheet", 2)

puts "#{spooler.finish} sheets used"
