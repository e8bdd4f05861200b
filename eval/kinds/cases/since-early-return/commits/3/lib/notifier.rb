class Notifier
  attr_reader :outbox

  def initialize
    @outbox = []
    @attempts = 0
  end

  def notify(user, hour)
    @attempts += 1
    return unless user[:email]
    return if hour < 22 || hour > 7

    @outbox << "To #{user[:email]}"
  end
end
