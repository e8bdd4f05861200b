require_relative "lib/tickets"

tickets = Tickets.new
numbers = Array.new(5) { Thread.new { tickets.issue } }.map(&:value)
raise "a number was issued twice: #{numbers}" unless numbers.uniq.size == numbers.size
