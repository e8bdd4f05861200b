# frozen_string_literal: true

# Prints each case's outcome, then the totals beside the baseline. Fails if a target is missed.

require_relative "case"

girb, oldest, newest, *wanted = ARGV
SETS = %w[apps more unseen fresh].to_h { |set| [set, [oldest, newest]] }.merge("libraries" => [oldest]).freeze
TARGETS = {
  "apps" => { exact: 14.., wrong: ..1, listed: 3.. },
  "libraries" => { listed: 7.. }
}.freeze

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

missed = SETS.flat_map do |set, rubies|
  folders = Dir[File.join(__dir__, "cases", set, "*", "truth.json")].map { |truth| File.dirname(truth) }
  whole = wanted.empty? || wanted.include?(set)
  folders.select! { |folder| wanted.include?(File.basename(folder)) } unless whole
  next [] if folders.empty?

  rubies.flat_map do |ruby|
    title = "#{set} on Ruby #{IO.popen([ruby, "-e", "print RUBY_VERSION"], &:read)}"
    puts "", title
    cases = folders.map { |folder| Case.new(folder, girb: File.expand_path(girb), ruby:) }
    cases.each { |bug| print_case(bug) }
    print_totals(cases)
    counts = cases.map(&:outcome).tally
    targets = whole ? TARGETS.fetch(set, {}) : {}
    targets.reject { |outcome, range| range.cover?(counts.fetch(outcome, 0)) }.keys.map { |name| "#{title}: #{name}" }
  end
end
abort "\nMissed: #{missed.join("; ")}" unless missed.empty?
