# frozen_string_literal: true

require "json"

module History
  # How the first failure of `girb why` does on a bug. Its list is the origin, and then the five suspects.
  class Verdict
    def initialize(bug, girb:)
      @bug = bug
      @report = JSON.parse(bug.run([girb, "why", "--json", "--no-model", "--", *bug.command]).first)
      @failure = @report.fetch("failures").first || {}
    end

    # From 1.
    def rank = [*[@failure["origin"]].compact, *@failure["suspects"]].index { right?(_1) }&.succ

    def chance_within(places) = rank && rank <= places ? 1 : 0

    def wrong_origin?
      origin = @failure["origin"]
      !origin.nil? && [origin, *@failure["chain"], @failure["raised_at"]].compact.none? { right?(_1) }
    end

    def confidence = @failure["confidence"]

    def analysis_ms = @report.fetch("analysis_ms")

    private

    def right?(place) = @bug.faulty?(place["file"], place["line"])
  end
end
