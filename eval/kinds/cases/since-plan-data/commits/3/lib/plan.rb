require "yaml"

class Plan
  PATH = File.join(__dir__, "../config/plans.yml")
  ALL = YAML.load_file(PATH)

  def initialize(name) = @settings = ALL.fetch(name)
  def room_for?(people) = people <= @settings["seats"]
end
