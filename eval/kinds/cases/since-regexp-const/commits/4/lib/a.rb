class Tags
  TAG = /#([[:word:]]+)/
  def initialize(text) = @text = text.to_s
  def all
    found = @text.scan(TAG).flatten
    found = found.map(&:downcase)
    found = found.to_set
    found.to_a.sort
  end
end
