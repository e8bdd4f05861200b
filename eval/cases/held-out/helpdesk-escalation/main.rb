require "logger"
require_relative "lib/ticket"
require_relative "lib/escalation"
require_relative "lib/handover"

now = Time.utc(2025, 2, 3, 17)
ines, tom, wei = agents = [Agent.new("Ines", 1, 4), Agent.new("Tom", 1, 2), Agent.new("Wei", 2, 1)]
tickets = [
  Ticket.new(id: 411, subject: "Invoice copy", priority: :low, opened_at: now - 7200, agent: ines),
  Ticket.new(id: 412, subject: "SSO down", priority: :urgent, opened_at: now - 9000, agent: wei),
  Ticket.new(id: 413, subject: "Export stalls", priority: :normal, opened_at: now - 36_000, agent: tom),
  Ticket.new(id: 414, subject: "Rename team", priority: :normal, opened_at: now - 600, agent: tom)
]

puts Handover.render(Escalation.new(agents, logger: Logger.new($stdout)).sweep(tickets, now))
