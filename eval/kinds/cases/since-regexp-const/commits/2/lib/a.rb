class Tags
  TAG = /#([\w-]+)/
  def initialize(text) = @text = text
  def all
    found = @text.scan(TAG).flatten
    found = found.map(&:downcase)
    found = found.to_set
    found.to_a.sort
  end
end
