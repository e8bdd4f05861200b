# frozen_string_literal: true

module Girb
  module Debugger
    # Waits on the session thread, handling the debugger's events meanwhile so that the program never waits for girb.
    class EventLoop
      # How soon an interrupt, or the program's end, is noticed.
      TICK_SECONDS = 0.02
      # Code that takes longer may be waiting for another thread, such as Timeout's.
      ALONE_SECONDS = 0.05

      # Tells whether the current request has been interrupted.
      attr_writer :interruption

      # The block is called after each event.
      def initialize(control, &after_event)
        @control = control
        @after_event = after_event
        @helper = HelperThread.new
      end

      def interrupted? = @interruption&.call

      # Until the block, which is given the time so far, returns true. Returns whether it did.
      def up_to(seconds)
        started = Original.now
        loop do
          elapsed = Original.now - started
          return true if yield(elapsed)
          return false if elapsed >= seconds

          @control.advance([TICK_SECONDS, seconds - elapsed].min)
          @after_event.call
        end
      end

      # Runs the block on the stopped thread, or on one of girb's own if there is none.
      # Unless it is to run `alone`, the other threads run on while it takes long.
      def perform(alone: true, &work)
        job = Job.new(@helper, &work)
        stop = @control.stop
        thread = stop ? stop.thread.tap { @control.submit(job) } : start(job)
        await(thread, alone || stop.nil?) { job.done? }
        job.value
      end

      # Waits for work on `thread` that keeps its own deadline.
      def await(thread, alone)
        released = false
        up_to(Float::INFINITY) do |elapsed|
          next true if yield || !thread.alive?

          Probe::Deadline.interrupt_all if interrupted?
          released ||= @control.release_other_threads if !alone && elapsed > ALONE_SECONDS
          false
        end
        @control.stop_other_threads if released && @control.stop
      end

      def finish = @helper.dismiss

      private

      def start(job)
        @helper.post do
          job.run
        ensure
          Adapter.wake
        end
      end
    end
  end
end
