# frozen_string_literal: true

module Girb
  module Probe
    # What the user typed.
    module Inputs
      Probe.handle("inputs") { typed.map(&:to_h) }
      Probe.handle("typed") { |params, scope| question_in(params[:line], scope.binding) }

      # The question in a line that was typed at a debugger's prompt or at girb's. Any other line goes into the history.
      def self.question_in(line, binding)
        question = Question.parse(line, binding) || Question.prose(line, binding)
        History.add(:command, line) unless question || line.strip.empty?
        question
      end

      def self.typed
        History.entries.reject { _1.kind == :evaluation }
      end
    end
  end
end
