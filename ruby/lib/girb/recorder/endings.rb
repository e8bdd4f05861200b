# frozen_string_literal: true

require_relative "channel"
require_relative "errors"
require_relative "handover"
require_relative "hangs"
require_relative "loader"
require_relative "pinned"
require_relative "raises"
require_relative "segments"

module Girb
  module Recorder
    # Hands the recording over when a test fails, the process fails, or the core's time limit is up.
    module Endings
      using Pinned

      # Ignored by default, so the core can send it to a process that is not listening.
      TIMEOUT_SIGNAL = "URG"
      HOOKS = [] # rubocop:disable Style/MutableConstant
      # These run first, and whether or not something failed.
      LAST_WORDS = [] # rubocop:disable Style/MutableConstant
      OBSERVERS = [] # rubocop:disable Style/MutableConstant
      EXIT_AT_ONCE = Process.method(:exit!)
      MAKE_EXIT = SystemExit.method(:new)

      # Takes the place of Ruby's own.
      module ImmediateExit
        def exit!(status = false) = Endings.exit_at_once(status) # rubocop:disable Style/OptionalBooleanParameter
      end

      @first_failures = {}

      class << self
        attr_writer :is_idle_server

        def install(timeout:)
          # Registered before any of the program's own, so it runs after them.
          at_exit { exiting($! || Loader.syntax_error) }
          Recorder.quietly { watch_immediate_exit }
          Hangs.install
          trap(TIMEOUT_SIGNAL) { Hangs.timed_out } if timeout
        end

        # `test` is the number of the test that failed, if it was one.
        def failed(error, test = nil, is_unfinished: false)
          @first_failures.girb_store(Channel.process, error) unless first_failure
          OBSERVERS.girb_each { |observer| observer.girb_call(error) }
          return if Hangs.delivered?(error, test, is_unfinished)

          subjects, facts = Errors.described(error)
          Handover.deliver("failure", subjects, [test].girb_concat(facts))
        end

        def exit_at_once(status)
          error = MAKE_EXIT.girb_call(status, "exit!")
          error.girb_set_backtrace(Kernel.girb_caller(2))
          Raises.note(error)
          exiting(error)
        ensure
          EXIT_AT_ONCE.girb_call(status)
        end

        private

        def first_failure = @first_failures.girb_fetch(Channel.process, nil)

        # `exit!` skips `at_exit`.
        def watch_immediate_exit
          [Kernel, Kernel.singleton_class, Process.singleton_class].each do |owner|
            owner.define_method(:exit!, ImmediateExit.instance_method(:exit!))
          end
          Kernel.send(:private, :exit!)
        end

        def exiting(error)
          blamed = end_running_tests(error)
          failed(error) unless error.girb_equal?(nil) || expected_exit?(error) || blamed.girb_equal?(error)
          Handover.deliver_last
          LAST_WORDS.girb_each { |hook| hook.girb_call }
          failure = first_failure
          failure ? Channel.ask("ended") : Channel.tell("ended")
          HOOKS.girb_each { |hook| hook.girb_call(failure) } if failure
        rescue StandardError
          # Raising here would change the program's exit status.
          nil
        end

        # A runner that is on its way out may exit again, with what ended the test as the cause.
        def end_running_tests(ending)
          return unless (tests = Segments.running).size > 0

          error = ending
          error = error.girb_cause while error.girb_is_a?(SystemExit) && ends_process?(error.girb_cause)
          tests.girb_each do |test|
            Segments.ended(test, Segments::UNFINISHED) { |number| failed(error, number, is_unfinished: true) if error }
          end
          error
        end

        def ends_process?(error) = error.girb_is_a?(SystemExit) || error.girb_is_a?(SignalException)

        # A test runner exits with a failing status to sum up what has been reported already.
        # A signal is how a server is stopped.
        def expected_exit?(error)
          return @is_idle_server if error.girb_is_a?(SignalException)

          error.girb_is_a?(SystemExit) && (error.girb_success? || first_failure)
        end
      end
    end
  end
end
