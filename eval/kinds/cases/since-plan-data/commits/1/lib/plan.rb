require "yaml"

class Plan
  ALL = YAML.load_file(File.join(__dir__, "../config/plans.yml"))

  def initialize(name) = @settings = ALL.fetch(name)
  def room_for?(people) = people <= @settings["seats"]
end
