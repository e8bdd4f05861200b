require_relative "lib/terminal"
require_relative "lib/pass"

terminal = Terminal.new
terminal.open_gate("A4", 6, "TP1350", "TP1362")
terminal.open_gate("C12", 14, "KL1580")

check_ins = {
  "TP1350" => { "OKAFOR/N" => "14C" },
  "kl1580" => { "LIND/S" => "3A", "LIND/E" => nil }
}

check_ins.each { |flight, travellers| puts Pass.new(terminal, flight, travellers).render }
