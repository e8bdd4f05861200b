require_relative "lib/scores"

scores = Scores.new("scores.json")
%w[Ada Bo].map { |name| Thread.new { scores.add(name, 10) } }.each(&:join)
abort "only #{scores.all.keys} have a score" unless scores.all.size == 2
