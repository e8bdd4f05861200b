class Timeline
  def initialize
    @updates = Hash.new { |updates, tracking| updates[tracking] = [] }
  end

  def record(update)
    @updates[update.fetch(:tracking)] << update
  end

  def lines
    @updates.map do |tracking, updates|
      "#{tracking}: #{describe(updates.max_by { |update| update.fetch(:occurred_at) })}"
    end
  end

  private

  def describe(update)
    case update.fetch(:status)
    when "delivered" then "signed for by #{update.fetch(:signed_by)}"
    when "held" then "ready to collect at #{update.fetch(:pickup_point)}"
    else "on its way"
    end
  end
end
