# frozen_string_literal: true

module Girb
  module Debugger
    # Work that the session thread hands to another thread, and waits for.
    class Job
      # Does the work at once, for a stopped thread that the debugger itself has asked.
      def self.now(&work)
        helper = HelperThread.new
        new(helper, &work).tap(&:run).value
      ensure
        helper.dismiss
      end

      attr_reader :value

      def initialize(helper, &work)
        @helper = helper
        @work = work
      end

      def done? = @done

      # An idle program can only be paused by a signal, and Ruby allows no lock or `require` in a signal handler.
      def run
        @value = in_signal_handler? ? @helper.act_for_current_thread(&@work) : @work.call
      ensure
        @done = true
      end

      private

      def in_signal_handler?
        Original.thread == Original::Thread.main && Thread::Mutex.new.synchronize { false }
      rescue ThreadError
        true
      end
    end
  end
end
