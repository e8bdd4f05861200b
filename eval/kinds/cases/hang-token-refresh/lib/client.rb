class Client
  Refused = Class.new(StandardError)

  def initialize(allowed)
    @allowed = allowed
    @token = 0
  end

  def get(path)
    request(path)
  rescue Refused
    @token += 1
    retry
  end

  private

  def request(path)
    raise Refused, "401 for #{path}" unless @token.positive? && @allowed.include?(path)

    "contents of #{path}"
  end
end
