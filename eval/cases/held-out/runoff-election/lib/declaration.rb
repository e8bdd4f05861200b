class Declaration
  def initialize(candidates)
    @candidates = candidates
  end

  def render(rounds)
    rounds.flat_map do |round|
      rows = round.totals.sort_by { |_, votes| -votes }.map { |id, votes| row(id, votes) }
      ["Round #{round.number}", *rows]
    end
  end

  private

  def row(id, votes)
    candidate = @candidates.fetch(id)
    format("  %-16s %-10s %3d", candidate.name, candidate.ward, votes)
  end
end
