module Mailer
  class Configuration
    attr_accessor :prefix, :sender

    def initialize
      @prefix = nil
      @sender = "shop@example.com"
    end
  end

  def self.configuration = @configuration ||= Configuration.new
  def self.configure = yield(configuration)

  def self.compose(subject)
    { from: configuration.sender, subject: [configuration.prefix, subject].compact.join(" ") }
  end
end
