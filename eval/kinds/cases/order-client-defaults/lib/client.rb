class Client
  DEFAULTS = { retries: 3, timeout: 5, agent: "fetcher" }

  def initialize(options = {})
    @options = DEFAULTS
    @options.merge!(options)
  end

  def attempts = @options[:retries] + 1
  def patience = @options[:timeout] * 1000
  def agent = @options[:agent]
end
