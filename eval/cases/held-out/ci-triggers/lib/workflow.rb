require "yaml"

class Workflow
  attr_reader :name, :triggers, :jobs

  def self.load_all(folder)
    Dir[File.join(folder, "*.yml")].map { |path| new(YAML.safe_load_file(path)) }
  end

  def initialize(document)
    @name = document["name"]
    @triggers = document["on"]
    @jobs = document.fetch("jobs", {})
  end

  def minutes
    jobs.values.sum { |job| job.fetch("timeout", 10) }
  end
end
