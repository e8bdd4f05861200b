class Form
  def self.rules
    @@rules ||= []
  end

  def self.field(name, required: false)
    define_method(name) { @params[name.to_s] }
    rules << name if required
  end

  def initialize(params)
    @params = params
  end

  def errors
    self.class.rules
        .select { |name| @params[name.to_s].to_s.strip.empty? }
        .map { |name| "#{name} is required" }
  end
end
