# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Stops a launched program as it ends, in the frames of the exception that ended it.
      # The gem's own postmortem mode would also stop at every `exit`, and at a cause in place of the exception.
      class Crashes
        # The frames of so many of the latest exceptions are kept, in case one ends the program.
        KEPT_EXCEPTIONS = 32
        RUNNER_SCRIPT = %r{(?:\A|/)bin/(?:bundle|rails|rake|rspec|thor)\z}

        # For Minitest::UnexpectedError.
        module MinitestErrors
          def initialize(error)
            super
            Crashes.current.test_raised(error)
          end
        end

        # For RSpec::Core::Example.
        module RspecErrors
          def set_exception(error, ...)
            failed_expectation = Probe::Reflection.class_name(error).start_with?("RSpec::")
            Crashes.current.test_raised(error) unless failed_expectation || pending?
            super
          end
        end

        def self.current = @current ||= new

        def initialize
          @frames = {}.compare_by_identity
        end

        def watch
          trace = TracePoint.new(:raise) do |event|
            @frames[event.raised_exception] ||= ::DEBUGGER__.capture_frames(__dir__)
            @frames.shift if @frames.size > KEPT_EXCEPTIONS
          end
          trace.enable(target_thread: Original::Thread.main)
          watch_tests
          at_exit do
            trace.disable
            stop_at_end($!) if Adapter.control
          end
        end

        # A test runner goes on after an error, so the frames of the first are set aside.
        def test_raised(error)
          @first_test_error ||= [error, @frames[error]] if in_program?(@frames[error])
        end

        private

        def watch_tests
          WhenDefined.call("Minitest::UnexpectedError") { _1.prepend(MinitestErrors) }
          WhenDefined.call("RSpec::Core::Example") { _1.prepend(RspecErrors) }
        end

        def stop_at_end(ending)
          case ending
          when nil, SignalException then nil
          when SystemExit then stop_at_rescued(ending) unless ending.success?
          else suspend(:postmortem, ending, @frames[ending])
          end
        end

        # Rake, Thor and their like exit from the clause that rescued it.
        def stop_at_rescued(ending)
          return suspend(:rescued, *@first_test_error) if @first_test_error

          error = Raises.causes_of(ending).grep_v(SystemExit).first
          suspend(:rescued, error, @frames[error]) if !(SignalException === error) && in_program?(@frames[error])
        end

        # A runner's own script, such as bin/rake, only leads into the runner.
        def in_program?(frames)
          foreign = Paths.foreign
          Array(frames).map(&:path).any? { !_1.start_with?(*foreign) && !_1.match?(RUNNER_SCRIPT) }
        end

        def suspend(reason, error, frames)
          return unless frames

          client = ::DEBUGGER__::ThreadClient.current
          Adapter.session.instance_variable_set(:@postmortem, true)
          client.suspend(reason, postmortem_frames: frames, postmortem_exc: error)
        ensure
          Adapter.session.instance_variable_set(:@postmortem, false)
        end
      end
    end
  end
end
