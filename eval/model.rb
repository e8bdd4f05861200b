# frozen_string_literal: true

# Scores one model on the cases, with the evidence that `girb why` recorded and without it.

require_relative "attempt"

girb, oldest, newest, model, *wanted = ARGV
abort "usage: bin/eval --model NAME [SET|CASE]..." unless model
MODES = { "with evidence" => [], "without evidence" => ["--without-evidence"] }.freeze

def usage_of(attempts)
  calls, input, output = %w[calls input_tokens output_tokens].map { |name| attempts.sum { |one| one.usage[name].to_i } }
  costs = attempts.map { |attempt| attempt.usage["cost_usd"] }
  "#{calls} model calls, #{input} tokens in, #{output} out, #{costs.all? ? format("$%.4f", costs.sum) : "cost unknown"}"
end

def totals_of(attempts)
  fixable = attempts.reject(&:library?)
  unanswered = attempts.count { |attempt| !attempt.answered? }
  "#{attempts.count(&:found_cause?)} of #{attempts.size} causes found, " \
    "#{fixable.count(&:fixed?)} of #{fixable.size} fixes verified, #{usage_of(attempts)}" \
    "#{"; #{unanswered} got no answer" if unanswered.positive?}"
end

cases = File.expand_path(ENV.fetch("GIRB_EVAL_CASES", File.join(__dir__, "cases")))
folders = Dir.glob("*/*/truth.json", base: cases).map { |truth| File.dirname(truth) }
folders.select! { |folder| wanted.intersect?(folder.split("/")) } unless wanted.empty?
abort "No case is called #{wanted.join(" or ")}." if folders.empty?

results = MODES.transform_values { [] }
folders.each do |folder|
  MODES.each do |mode, flags|
    attempt = Attempt.new(File.join(cases, folder))
    attempt.run(File.expand_path(girb), attempt.library? ? oldest : newest, model, flags)
    # A wrong name or key would fail every case in the same way.
    abort "#{model} could not be used: #{attempt.last_words}" if attempt.usage.empty? && results.values.all?(&:empty?)
    results[mode] << attempt
    puts "#{folder.ljust(40)}#{mode.ljust(18)}#{attempt.verdict.ljust(24)}#{usage_of([attempt])}"
  end
end
puts "", results.values.first.first.usage.fetch("model")
results.each { |mode, attempts| puts "  #{"#{mode}:".ljust(18)}#{totals_of(attempts)}" }
