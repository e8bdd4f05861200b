# frozen_string_literal: true

# Prints each case's outcome, then the totals beside the baseline. Fails if a set is under its floor.

require_relative "case"

girb, oldest, newest, *wanted = ARGV
CASES = File.join(__dir__, "cases")
# The counts that each set must reach, on each Ruby. Raise one when the analysis does better.
FLOORS = {
  "apps" => { exact: 15.., wrong: ..0, listed: 3.. },
  "tuning" => { exact: 36.., wrong: ..0, listed: 10.. },
  "held-out" => { exact: 19.., wrong: ..1, listed: 3.. },
  "libraries" => { listed: 9.. }
}.freeze

unguarded = Dir.glob("*/", base: CASES).map { |folder| folder.chomp("/") } - FLOORS.keys
abort "Give #{unguarded.join(" and ")} a floor in eval/score.rb." unless unguarded.empty?
unknown = wanted - FLOORS.keys - Dir.glob("*/*", base: CASES).map { |folder| File.basename(folder) }
abort "No set or case is called #{unknown.join(" or ")}." unless unknown.empty?

def print_case(bug)
  rank = bug.rank ? "suspect #{bug.rank}" : "not a suspect"
  puts "  #{bug.name.ljust(30)}#{bug.kind.to_s.ljust(11)}#{bug.outcome.to_s.ljust(8)}#{rank.ljust(15)}" \
       "#{bug.stated_origin}".rstrip
end

def print_totals(cases)
  cases.group_by(&:kind).each do |kind, group|
    outcomes = group.map(&:outcome).tally.sort.map { |outcome, count| "#{count} #{outcome}" }
    puts "  #{kind}, of #{group.size}: #{outcomes.join(", ")}; top of the backtrace: #{group.count(&:baseline?)}"
  end
end

def shortfalls(cases, floors)
  counts = Hash.new(0).merge(cases.map(&:outcome).tally)
  floors.reject { |outcome, range| range.cover?(counts[outcome]) }.map do |outcome, range|
    "#{counts[outcome]} #{outcome}, of #{range.begin ? "at least #{range.begin}" : "at most #{range.end}"}"
  end
end

missed = FLOORS.flat_map do |set, floors|
  folders = Dir[File.join(CASES, set, "*", "truth.json")].map { |truth| File.dirname(truth) }
  whole = wanted.empty? || wanted.include?(set)
  folders.select! { |folder| wanted.include?(File.basename(folder)) } unless whole
  next [] if folders.empty? && !whole

  # The libraries' bugs are fixed in later Rubies.
  (set == "libraries" ? [oldest] : [oldest, newest]).flat_map do |ruby|
    title = "#{set} on Ruby #{IO.popen([ruby, "-e", "print RUBY_VERSION"], &:read)}"
    puts "", title
    cases = folders.map { |folder| Case.new(folder, girb: File.expand_path(girb), ruby:) }
    cases.each { |bug| print_case(bug) }
    print_totals(cases)
    shortfalls(cases, whole ? floors : {}).map { |shortfall| "#{title}: #{shortfall}" }
  end
end
abort "\nMissed: #{missed.join("; ")}" unless missed.empty?
