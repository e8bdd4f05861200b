# frozen_string_literal: true

module Girb
  module Probe
    # A thread that only slow work needs. Starting one costs more than most evaluations, so while
    # another thread keeps watch, that one starts it once the work has turned out to be slow.
    class Standby
      class << self
        attr_reader :waiting

        # The block keeps watch, and calls `start_waiting` every few milliseconds.
        def on_watch
          start_waiting
          waiting = @waiting = {}.compare_by_identity
          yield
        ensure
          @waiting = nil
          start_waiting(waiting)
        end

        # Whichever thread takes an entry out of the hash decides what becomes of it, so no lock is needed.
        def start_waiting(waiting = @waiting)
          while (standby, = waiting&.shift)
            standby.start
          end
        end
      end

      def initialize(&work)
        @work = work
        @waiting = Standby.waiting&.tap { _1[self] = true }
        # The watch may have ended just now.
        start if @waiting.nil? || (!@waiting.equal?(Standby.waiting) && withdraw)
      end

      def start
        @thread = OwnThread.spawn(&@work)
      end

      # True if the thread has not started, and now never will.
      def withdraw = @waiting&.delete(self)

      def join(seconds = nil)
        Thread.pass until @thread
        @thread.join(seconds)
      end
    end
  end
end
