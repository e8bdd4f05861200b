Event = Struct.new(:type, :branch)

class Dispatcher
  def initialize(workflows)
    @workflows = workflows
  end

  def runs_for(event)
    @workflows.select { |workflow| fires?(workflow.triggers, event) }
  end

  private

  def fires?(triggers, event)
    return false unless triggers.key?(event.type)

    patterns = triggers.dig(event.type, "branches") || ["*"]
    patterns.any? { |pattern| File.fnmatch?(pattern, event.branch) }
  end
end
