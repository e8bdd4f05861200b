require "yaml"

class Toll
  TABLE = YAML.load_file(File.expand_path("../config/tolls.yml", __dir__))

  def initialize(kind) = @kind = kind
  def base = TABLE.fetch(@kind)
  def price(night: false) = base / (night ? 2 : 1)
end
