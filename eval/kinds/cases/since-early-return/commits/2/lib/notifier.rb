class Notifier
  attr_reader :outbox

  def initialize
    @outbox = []
    @attempts = 0
  end

  def notify(user, hour)
    @attempts += 1
    return unless user[:email]

    @outbox << "To #{user[:email]}"
  end
end
