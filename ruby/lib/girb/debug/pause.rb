# frozen_string_literal: true

module Girb
  module Debugger
    # Brings a running program to a stop, at the best place that it reaches in time.
    class Pause
      # When to settle for a library's code on the main thread, and when
      # for a signal, which also reaches a program that is idle.
      ANY_CODE_SECONDS = 0.1
      SIGNAL_SECONDS = 0.25

      def initialize
        libraries = Paths.library_roots
        @trace = TracePoint.new(:line) do |event|
          suitable = !event.path.start_with?(*libraries) || (@anywhere && Original.thread == Original::Thread.main)
          halt(:requested_pause) if suitable && Adapter.stoppable?(event.path)
        end
        @trace.enable
      end

      def insist(seconds)
        @anywhere = seconds > ANY_CODE_SECONDS
        signal if seconds > SIGNAL_SECONDS && !@signalled
      end

      def cancel
        @over = true
        @trace.disable
        trap("URG", @previous_handler) if @signalled
      end

      private

      def signal
        @signalled = true
        @previous_handler = trap("URG") { halt(:trap) if Adapter.stoppable?("") }
        Original::Process.kill("URG", Original::Process.pid)
      end

      def halt(reason)
        return if @over

        @over = true
        @trace.disable
        Adapter.stop_here(reason)
      end
    end
  end
end
