require_relative "lib/count"
require_relative "lib/declaration"

Candidate = Struct.new(:id, :name, :ward)

candidates = [
  Candidate.new(:ak, "Amara Kone", "North"),
  Candidate.new(:jl, "Jon Lindqvist", "Quay"),
  Candidate.new(:pr, "Priya Rao", "Old Town")
].to_h { |candidate| [candidate.id, candidate] }
ballots = [%i[ak jl]] * 4 + [%i[jl pr]] * 3 + [%i[pr jl ak]] * 2

declaration = Declaration.new(candidates)
puts declaration.render(Count.new(candidates, ballots).run)
