class Escalation
  def initialize(agents, logger:)
    @agents = agents
    @logger = logger
  end

  def sweep(tickets, now)
    tickets.map { |ticket| review(ticket, now) }
  end

  private

  def review(ticket, now)
    return ticket unless ticket.breached?(now)

    agent = @agents.select { |a| a.tier > ticket.agent.tier }.min_by(&:open_count)
    if agent
      agent.open_count += 1
      ticket.agent = agent
      @logger.info("ticket #{ticket.id} moved to #{agent.name}")
    else
      @logger.warn("ticket #{ticket.id} is already at the top tier")
      ticket
    end
  end
end
