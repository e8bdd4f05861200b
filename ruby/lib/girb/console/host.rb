# frozen_string_literal: true

module Girb
  module Console
    # Answers a turn's requests at a prompt of IRB or Pry, up to the first that needs the debugger.
    class Host
      NEED_DEBUGGER = %w[drive track].freeze

      # The block starts the debugger, and returns why it could not.
      def initialize(scope, &start_debugger)
        @scope = scope
        @start_debugger = start_debugger
      end

      def select(streams, seconds) = Original::IO.select(streams, nil, nil, seconds)

      # Returns nil once the debugger is set to take the turn over.
      def respond(request)
        return Probe.respond(request, @scope) unless NEED_DEBUGGER.include?(request[:method])

        problem = enter_debugger
        Probe.refuse(request, "The debugger cannot be started here: #{problem}") if problem
      end

      private

      def enter_debugger
        return "this console was opened from it" if defined?(Debugger::Adapter) && Debugger::Adapter.stopped?

        @start_debugger.call || Debugger::Prompt.problem
      rescue ScriptError, StandardError => e
        Probe::Errors.summary(e)
      end
    end
  end
end
