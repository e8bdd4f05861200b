module Site
  def self.host
    @host ||= ENV.fetch("HOST", "example.com")
  end
  def self.url(path) = "https://#{host}/#{path}"
end
