# frozen_string_literal: true

module Girb
  module Probe
    # Runs the user's or the model's code on the current thread, for a limited time.
    # `Timeout` is a gem, and its thread is frozen under the debugger.
    class Deadline
      # `stopped` is :timeout or :interrupted. `error` then shows where the code was, if it let itself be raised in.
      Outcome = Struct.new(:value, :error, :stopped)

      # An exception lets transactions roll back. Code that rescues it and goes on is then left by `throw`.
      class Stop < Exception # rubocop:disable Lint/InheritException
        attr_reader :deadline

        def initialize(deadline, forceful)
          super("stopped by girb")
          @deadline = deadline
          @forceful = forceful
        end

        # Ruby calls this on the thread that is being raised in.
        def exception(*)
          throw deadline if @forceful && Original.thread.equal?(deadline.thread)
          self
        end
      end

      @running = []

      class << self
        attr_reader :running

        # `grace` is how long the code has to clean up after it is first told to stop.
        def attempt(seconds, grace: 0.5, &code)
          new(seconds, grace).attempt(&code)
        end

        # Safe to call from a signal handler.
        def interrupt_all
          running.first&.interrupt
        end
      end

      attr_reader :thread

      def initialize(seconds, grace)
        @seconds = seconds
        @grace = grace
        @thread = Original.thread
        @signals = Thread::Queue.new
      end

      # Under a fiber scheduler, code that waits would let other fibers run, and one of those would be stopped.
      def attempt(&code)
        catch(self) { return Outcome.new(Fiber.blocking { watched(&code) }) }
        Outcome.new(nil, nil, @reason)
      rescue Stop => e
        raise unless e.deadline.equal?(self)

        Outcome.new(nil, e, @reason)
      rescue Exception => e
        Outcome.new(nil, e, @reason)
      end

      def interrupt
        return if @reason == :interrupted

        @reason = :interrupted
        @signals << :interrupted
        thread.raise(Stop.new(self, false))
      end

      private

      # The mask keeps a late Stop from landing in the clean-up, or after it.
      def watched(&code)
        Original::Thread.handle_interrupt(Stop => :never) do
          watchdog = OwnThread.spawn { watch }
          Deadline.running << self
          Original::Thread.handle_interrupt(Stop => :immediate) { code.call }
        ensure
          Deadline.running.delete(self)
          @signals << :done
          watchdog&.join
        end
      end

      def watch
        signal = @signals.pop(timeout: @seconds)
        return if signal == :done

        unless signal
          @reason = :timeout
          thread.raise(Stop.new(self, false))
        end
        thread.raise(Stop.new(self, true)) until @signals.pop(timeout: @grace) == :done
      end
    end
  end
end
