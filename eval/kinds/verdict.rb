# frozen_string_literal: true

module Kinds
  # What one report is worth, by the rules of README.md.
  class Verdict
    PLACES = 3

    def initialize(truth, report)
      @truth = truth
      @report = report
    end

    # One of :found, :missed and :wrong. A healthy program that is left alone is :quiet.
    def outcome
      return :wrong if wrong_claims.any?
      return :missed unless @report["status"] == @truth.fetch("status")
      return :quiet if healthy?

      hit && both_sides_shown? ? :found : :missed
    end

    def remark
      return @report["error"] || "status #{@report["status"]}" unless @report["status"] == @truth.fetch("status")
      return wrong_claims.join(", ") if wrong_claims.any?

      hit || answers.keys.first(PLACES).map { |label| "#{label} #{place(answers[label])}" }.join(", ")
    end

    private

    def healthy? = @truth.fetch("kind") == "healthy"
    def failures = @report.fetch("failures", [])
    def findings = @report.fetch("findings", [])
    def place(entry) = "#{entry["file"]}:#{entry["line"]}"
    def accepted?(entry) = @truth.fetch("accepted").include?(place(entry))
    def tolerated?(entry) = accepted?(entry) || @truth.fetch("tolerated", []).include?(place(entry))

    def failure
      victim = @truth["victim"]
      (victim ? failures.find { |each| each["test"]&.include?(victim) } : failures.first) || {}
    end

    # The places that count, under the names that the score prints.
    def answers
      lists = { "suspect" => failure["suspects"], "finding" => findings }
      lists["finding's suspect"] = findings.dig(0, "suspects") unless @truth.key?("finding")
      listed = lists.flat_map do |label, entries|
        (entries || []).first(PLACES).map.with_index(1) { |entry, rank| ["#{label} #{rank}", entry] }
      end
      failure.slice("polluter", "origin").compact.merge(listed.to_h)
    end

    def hit = answers.find { |label, entry| accepted?(entry) && right_in_detail?(label, entry) }&.first

    def right_in_detail?(label, entry)
      return entry["kind"] == @truth["finding"] if @truth.key?("finding")
      return right_commit?(entry) if @truth.key?("commit")

      label != "polluter" || right_test?(entry)
    end

    def right_test?(polluter) = polluter["test"].include?(@truth.fetch("polluter", ""))

    def right_commit?(entry)
      number = @truth["commit"]
      entry.key?("change") && entry.dig("change", "subject") == (number && @truth.fetch("commits")[number - 1])
    end

    def both_sides_shown?
      shown = places_in(failure)
      @truth.slice("read", "write").values.all? { |side| side.intersect?(shown) }
    end

    def places_in(part)
      case part
      when Hash then [*(place(part) if part.key?("line")), *places_in(part.values)]
      when Array then part.flat_map { |inner| places_in(inner) }
      else []
      end
    end

    def wrong_claims
      origins = [failure["origin"]].compact.reject { |origin| tolerated?(origin) }
      polluters = failures.filter_map { |each| each["polluter"] }
      polluters.reject! { |polluter| tolerated?(polluter) && right_test?(polluter) } unless healthy?
      claims = { "origin" => origins, "polluter" => polluters, "finding" => healthy? ? findings : [] }
      claims.flat_map { |label, entries| entries.map { |entry| "#{label} #{place(entry)}" } }
    end
  end
end
