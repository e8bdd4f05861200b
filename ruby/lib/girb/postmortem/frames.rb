# frozen_string_literal: true

require_relative "../console/raises"

module Girb
  module Postmortem
    # Keeps the frames of the latest exceptions of a whole run, on every thread.
    class Frames < Raises
      # A line that has raised this often is watched only while that takes under a share of the time.
      FREQUENT_RAISES = 20
      TIME_SHARE = 0.1
      SPARE_SECONDS = 0.2

      def start
        @paid_until = now - (SPARE_SECONDS / TIME_SHARE)
        @raises = Hash.new { |files, path| files[path] = Hash.new(0) }
        @trace = TracePoint.new(:raise) { |event| raised(event) }
        @trace.enable
      end

      # The first failure of each process is kept, whatever is raised after it.
      def pin(error)
        return if @pinned_in == Original::Process.pid

        @pinned_in = Original::Process.pid
        frames = {}.compare_by_identity
        Raises.causes_of(error).each { |each| frames[each] = frames_of(each) }
        @failure = Failure.new(error, frames, 0)
      end

      # Returns the failure that was pinned.
      def stop
        @trace.disable
        @unwinding&.disable
        @failure
      end

      private

      def raised(event)
        started = now
        return if (@raises[event.path][event.lineno] += 1) > FREQUENT_RAISES && started < @paid_until

        look_closer(event.raised_exception, event.binding, event.path)
        @closer.shift if @closer.size > RING_SIZE
        @paid_until = [@paid_until, started - (SPARE_SECONDS / TIME_SHARE)].max + ((now - started) / TIME_SHARE)
      rescue StandardError
        # The program must go on with its own exception.
        nil
      end

      # The top level of the main script fires no event as an exception leaves it.
      def follow_unwinding(call, labels, frames)
        return super unless call.path == $PROGRAM_NAME && labels.last == "<main>" && labels.grep(/ in /).empty?

        frames << Frame.new(TOPLEVEL_BINDING, nil, [call.path, call.lineno])
      end

      def now = Original.now
    end
  end
end
