require "json"

class Webhook
  FIELDS = %w[tracking status occurred_at signed_by].freeze

  def initialize(timeline)
    @timeline = timeline
    @seen = []
  end

  def receive(body)
    envelope = JSON.parse(body)
    return if @seen.include?(envelope["id"])

    @seen << envelope["id"]
    @timeline.record(permitted(envelope["data"]))
  end

  private

  def permitted(data)
    data.slice(*FIELDS).transform_keys(&:to_sym)
  end
end
