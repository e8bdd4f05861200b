class Upload
  LIMIT = 5000

  def initialize(bytes) = @bytes = bytes

  def errors
    errors = []
    errors << "is empty" if @bytes.zero?
    errors << "is too large" if @bytes > LIMIT
    errors
  end
end
