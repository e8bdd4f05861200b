class Awards
  LEVELS = { gold: 20, silver: 10, bronze: 4 }.freeze

  def initialize(logbook)
    @logbook = logbook
  end

  def level(name)
    hours = @logbook.hours(name)
    LEVELS.find { |_, needed| hours >= needed }&.first
  end

  def roll
    @logbook.names.to_h { |name| [name, level(name)] }.compact
  end
end
