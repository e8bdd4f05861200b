class Settings
  DEFAULTS = { currency: "EUR", free_shipping_from: 50, banner: nil }.freeze

  def initialize(overrides = {})
    @values = DEFAULTS.merge(overrides)
  end

  def method_missing(name, *args)
    return super unless args.empty?

    @values[name]
  end

  def respond_to_missing?(*)
    true
  end
end
