# frozen_string_literal: true

require "fileutils"
require "json"
require "open3"
require "tmpdir"

# One run of a model on one case.
class Attempt
  LIBRARY_QUESTION = "Which method of the library is at fault, and why? Name it as Class#method."

  # The last line that girb printed, which says why if no model answered.
  attr_reader :last_words

  def initialize(folder)
    @folder = folder
    @truth = JSON.parse(File.read(File.join(folder, "truth.json")))
  end

  # A library's file is outside the project, so there is only its cause to find.
  def library? = @truth.key?("faults")

  # Runs on a copy without the truth. With no terminal, the guard refuses whatever would need asking.
  def run(girb, ruby, model, flags)
    Dir.mktmpdir do |scratch|
      FileUtils.cp_r(File.join(@folder, "."), scratch)
      FileUtils.rm(File.join(scratch, "truth.json"))
      task = library? ? ["--into", "all", "--ask", LIBRARY_QUESTION, ruby, "repro.rb"] : ["--fix", ruby, "main.rb"]
      # Another home keeps a `.girbrc` from choosing another model.
      environment = { "GIRB_MODEL" => model, "GIRB_CONFIRM" => "risky", "GIRB_SESSION" => nil, "GIRB_PROVIDER" => nil,
                      "HOME" => scratch, "SEED" => "1" }
      output, log, = Open3.capture3(environment, girb, "why", "--json", *flags, *task, chdir: scratch)
      @last_words = log.scrub.lines.last
      @report = output.empty? ? {} : JSON.parse(output)
    end
  end

  def usage = @report.fetch("usage", {})
  def answered? = !@report["answer"].nil?

  # The answer names an accepted line, or a library's faulty method.
  def found_cause?
    places = library? ? @truth["faults"].map { |fault| fault["method"] } : @truth.fetch("origin")
    places.any? { |place| @report["answer"]&.match?(/\b#{Regexp.escape(short(place))}(?!\w)/) }
  end

  # A fix that comes with a note has changed the test.
  def fixed? = @report.dig("fix", "verified") == true && @report.dig("fix", "notes").empty?

  def verdict
    return "no answer" unless answered? || fixed?

    [found_cause? ? "cause found" : "cause missed", *("fixed" if fixed?)].join(", ")
  end

  private

  def short(place) = library? ? place.split("::").last : File.basename(place)
end
