class Handle
  RESERVED = %w[admin root staff].freeze

  def initialize(text) = @text = text
  def clean = @text.strip.unicode_normalize
  def reserved? = RESERVED.include?(clean)
  def long_enough? = clean.length.between?(3, 20)
  def valid? = long_enough? && !reserved?
end
