class Notifier
  attr_reader :outbox

  def initialize
    @outbox = []
  end

  def notify(user, hour)
    return unless user[:email]

    @outbox << "To #{user[:email]}"
  end
end
