module Settings
  class << self
    attr_accessor :values
    def update(k, v)
      copy = values.dup
      copy[k] = v
      validate(copy)
      self.values = copy.freeze
    end
    def validate(h) = sleep(0.005)
  end
  self.values = {}
end
{ host: "h", port: 1 }.map { |k, v| Thread.new { Settings.update(k, v) } }.each(&:join)
puts Settings.values.fetch(:host), Settings.values.fetch(:port)
