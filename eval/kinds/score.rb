# frozen_string_literal: true

# Prints each case's outcome and each kind's total. Fails if a kind of the project's own cases is under its floor.

require_relative "program"
require_relative "verdict"

# How many of each kind must be found, or for healthy programs left alone. None may be wrong.
# Raise one when the analysis does better.
FLOORS = {
  "order" => 24,
  "output" => 17,
  "cost" => 18,
  "since" => 15,
  "healthy" => 18,

  "hang" => 29,
  "race" => 17
}.freeze

girb, ruby_paths, environment, folder, *wanted = ARGV
rubies = ruby_paths.split(":").to_h { |ruby| [IO.popen([ruby, "-e", "print RUBY_VERSION[/\\d+.\\d+/]"], &:read), ruby] }
gems = File.readlines(environment, chomp: true).to_h { |line| line.split("=", 2) }
all = Dir.glob("*/truth.json", base: folder).map { |truth| Kinds::Program.new(File.join(folder, File.dirname(truth))) }
is_whole = wanted.empty? || wanted.include?("kinds")
programs = all.select { |program| is_whole || wanted.intersect?([program.kind, program.name]) }
abort "#{folder} has no such case: a case is a folder with a truth.json." if programs.empty?

totals = programs.group_by(&:kind).to_h do |kind, group|
  puts "", kind
  outcomes = group.map do |program|
    verdict = Kinds::Verdict.new(program.truth, program.report(girb: File.expand_path(girb), rubies:, gems:))
    puts "  #{program.name.ljust(32)}#{verdict.outcome.to_s.ljust(8)}#{verdict.remark}".rstrip
    verdict.outcome
  end
  [kind, outcomes]
end

puts
missed = totals.filter_map do |kind, outcomes|
  right = outcomes.count(:found) + outcomes.count(:quiet)
  word = kind == "healthy" ? "left alone" : "found"
  total = "#{kind}: #{right} of #{outcomes.size} #{word}, #{outcomes.count(:wrong)} wrong"
  puts total
  next unless File.identical?(folder, File.join(__dir__, "cases")) && (is_whole || wanted.include?(kind))

  "#{total}, and the floor is #{FLOORS.fetch(kind)}" if right < FLOORS.fetch(kind) || outcomes.include?(:wrong)
end
abort "\nMissed: #{missed.join("; ")}" unless missed.empty?
