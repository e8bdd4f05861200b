module Handover
  def self.render(tickets)
    tickets.group_by { |ticket| ticket.agent.name }.map do |name, queue|
      "#{name}: #{queue.map(&:subject).join("; ")}"
    end
  end
end
