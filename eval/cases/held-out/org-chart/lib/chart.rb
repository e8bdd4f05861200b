class Chart
  def initialize(title)
    @title = title
    @edges = []
  end

  def link(report, manager)
    @edges << { from: manager, to: report }
  end

  def to_dot
    body = @edges.map { |edge| "  #{node(edge[:from])} -> #{node(edge[:to])};" }
    ["digraph #{@title} {", *body, "}"].join("\n")
  end

  private

  def node(person)
    "#{person.name} (#{person.cost_centre})".inspect
  end
end
