class Handle
  RESERVED = %w[admin root].freeze

  def initialize(text) = @text = text
  def clean = @text.strip.downcase
  def reserved? = RESERVED.include?(clean)
  def long_enough? = clean.size >= 3
  def valid? = long_enough? && !reserved?
end
