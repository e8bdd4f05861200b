# frozen_string_literal: true

module Girb
  module IrbAdapter
    # Answers a turn's requests at an IRB prompt, up to the first that needs the debugger.
    class Host
      NEED_DEBUGGER = %w[drive track].freeze

      def initialize(scope, context)
        @scope = scope
        @context = context
      end

      def select(streams, seconds) = IO.select(streams, nil, nil, seconds)

      # Returns nil once the debugger is set to take the turn over. IRB must then be left.
      def respond(request)
        return Probe.respond(request, @scope) unless NEED_DEBUGGER.include?(request[:method])

        problem = enter_debugger
        Probe.refuse(request, "The debugger cannot be started here: #{problem}") if problem
      end

      private

      # IRB's `debug` command throws if it succeeds, and otherwise prints why not.
      def enter_debugger
        return "this console was opened from it" if defined?(Debugger::Adapter) && Debugger::Adapter.stopped?

        entered, output = Probe::OutputCapture.call do
          catch(:IRB_EXIT) { break_into_debugger.then { throw :IRB_EXIT, :refused } } != :refused
        end
        entered ? Debugger::Prompt.problem : output.strip
      rescue ScriptError, StandardError => e
        Probe::Errors.summary(e)
      end

      def break_into_debugger
        return ::IRB::Command::Debug.new(@context).execute_debug_command if defined?(::IRB::Command::Debug)

        require "irb/cmd/debug"
        ::IRB::ExtendCommand::Debug.new(@context).execute
      end
    end
  end
end
