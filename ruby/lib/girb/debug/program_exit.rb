# frozen_string_literal: true

module Girb
  module Debugger
    # How the program ended. Only the main thread can see that, and only in an exit handler.
    module ProgramExit
      class << self
        def watch
          @watch ||= at_exit do
            note($!)
            # A test framework runs in a later handler, and exits from there.
            exits = TracePoint.new(:raise) { note(_1.raised_exception) if SystemExit === _1.raised_exception }
            exits.enable(target_thread: Original.thread) if Adapter.control
          end
        end

        def to_h
          case @exception
          when nil then { status: 0 }
          when SystemExit then { status: @exception.status }
          when SignalException then { signal: @exception.signo }
          else { status: 1, error: Probe::Errors.describe(@exception) }
          end
        end

        private

        def note(exception)
          @exception = exception
        end
      end
    end
  end
end
