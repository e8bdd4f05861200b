require "json"

class Preferences
  DEFAULTS = { "sound" => true, "digest" => false, "quiet_from" => 22 }.freeze

  def initialize(json = "{}")
    chosen = JSON.parse(json)
    @values = DEFAULTS.to_h do |name, default|
      [name, chosen[name] || default]
    end
  end

  DEFAULTS.each_key do |name|
    define_method(name) { @values[name] }
  end
end
