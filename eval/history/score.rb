# frozen_string_literal: true

# Scores `girb why` and two baselines on a folder of real bugs. docs/why.md describes the folder.

require_relative "baselines"
require_relative "bug"
require_relative "verdict"

girb, ruby_paths, folder, *wanted = ARGV
rubies = ruby_paths.split(":").to_h { |ruby| [IO.popen([ruby, "-e", "print RUBY_VERSION[/\\d+.\\d+/]"], &:read), ruby] }
bugs = Dir.glob("*/truth.json", base: folder).map { History::Bug.new(File.join(folder, File.dirname(_1)), rubies:) }
bugs.select! { |bug| wanted.include?(bug.name) || wanted.include?(bug.project) } unless wanted.empty?
abort "#{folder} has no such case: a case is a folder with a truth.json." if bugs.empty?

rankings = Hash.new { |known, tool| known[tool] = [] }
bugs.each do |bug|
  verdict = History::Verdict.new(bug, girb: File.expand_path(girb))
  baselines = History::Baselines.new(bug)
  { "The backtrace" => baselines.backtrace, "Ochiai" => baselines.ochiai, "girb" => verdict }.each do |tool, ranking|
    rankings[tool] << ranking
  end
  place = verdict.rank ? "place #{verdict.rank}" : "missed"
  remarks = [verdict.confidence, ("wrong origin" if verdict.wrong_origin?)].compact.join(", ")
  puts "#{bug.name.ljust(24)}#{place.ljust(10)}#{remarks}".rstrip
end

puts "", "#{"Of #{bugs.size}".ljust(16)}#{"First".rjust(12)}#{"Among five".rjust(14)}"
rankings.each do |tool, results|
  cells = [1, 5].map do |places|
    hits = results.sum { _1.chance_within(places) }.to_f
    format("%<hits>.1f (%<share>2.0f%%)", hits:, share: 100 * hits / bugs.size)
  end
  puts "#{tool.ljust(16)}#{cells[0].rjust(12)}#{cells[1].rjust(14)}"
end
verdicts = rankings["girb"]
puts "", "Wrong origins: #{verdicts.count(&:wrong_origin?)}. Longest analysis: #{verdicts.map(&:analysis_ms).max} ms."
verdicts.select(&:confidence).group_by(&:confidence).each do |confidence, group|
  puts "With #{confidence} confidence, the first is right in #{group.count { _1.rank == 1 }} of #{group.size}."
end
