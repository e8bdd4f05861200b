class Request
  DEFAULTS = { method: :get, headers: { "Accept" => "json" } }.freeze
  def initialize(token: nil)
    @options = DEFAULTS.dup
    @options[:headers]["Authorization"] = "Bearer #{token}" if token
  end
  def headers = @options[:headers]
end
