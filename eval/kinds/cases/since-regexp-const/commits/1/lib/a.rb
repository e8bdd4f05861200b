class Tags
  TAG = /#([\w-]+)/
  def initialize(text) = @text = text
  def all
    found = @text.scan(TAG).flatten
    found = found.map { |t| t.downcase }
    found = found.uniq
    found.sort
  end
end
