class Cleaner
  RULES = {
    name: ->(text) { text.strip.squeeze(" ") },
    email: ->(text) { text.strip.downcase },
    phone: ->(text) { text.sub(/\A00/, "+").gsub!(/[^\d+]/, "") }
  }.freeze

  def call(record)
    record.each_with_object({}) do |(field, value), cleaned|
      cleaned[field] = value && RULES.fetch(field).call(value)
    end
  end
end
