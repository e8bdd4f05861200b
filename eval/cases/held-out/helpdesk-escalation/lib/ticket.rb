Agent = Struct.new(:name, :tier, :open_count)

class Ticket
  RESPONSE_HOURS = { urgent: 1, normal: 8, low: 48 }.freeze

  attr_reader :id, :subject, :priority
  attr_accessor :agent

  def initialize(id:, subject:, priority:, opened_at:, agent:)
    @id = id
    @subject = subject
    @priority = priority
    @opened_at = opened_at
    @agent = agent
  end

  def breached?(now)
    now > @opened_at + RESPONSE_HOURS.fetch(priority) * 3600
  end
end
