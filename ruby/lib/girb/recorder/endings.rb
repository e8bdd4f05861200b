# frozen_string_literal: true

module Girb
  module Recorder
    # Hands the recording over when a test fails, the process fails, or the core's time limit is up.
    module Endings
      # Ignored by default, so the core can send it to a process that is not listening.
      TIMEOUT_SIGNAL = "URG"
      CAUSES = 8
      MESSAGE_LENGTH = 4000
      BACKTRACE_LINES = 400

      @hooks = []
      @observers = []
      @first_failures = {}

      class << self
        attr_reader :hooks, :observers

        def install(timeout:)
          # Registered before any of the program's own, so it runs after them.
          at_exit { exiting($! || Loader.syntax_error) }
          Loader.quietly { watch_immediate_exit }
          trap(TIMEOUT_SIGNAL) { timed_out } if timeout
        end

        def failed(error, test = nil)
          @first_failures[Channel.process] ||= error
          observers.each { |observer| observer.call(error) }
          errors = [error]
          errors << errors.last.cause while errors.last.cause && errors.size < CAUSES
          subjects = errors.flat_map { |each| subjects_of(each) }
          Log.hand_over("failure", subjects, [test && Description.text(test), *errors.flat_map { |each| facts(each) }])
        end

        def exiting_at_once(status, backtrace)
          error = SystemExit.new(status, "exit!")
          error.set_backtrace(backtrace)
          Log.mark(Log::RAISED, error)
          exiting(error)
        end

        private

        # `exit!` skips `at_exit`.
        def watch_immediate_exit
          original = Process.method(:exit!)
          [Kernel, Kernel.singleton_class, Process.singleton_class].each do |owner|
            owner.define_method(:exit!) do |status = false|
              Endings.exiting_at_once(status, caller)
              original.call(status)
            end
          end
          Kernel.send(:private, :exit!)
        end

        def exiting(error)
          failed(error) if error && !expected_exit?(error)
          failure = @first_failures[Channel.process]
          Channel.ask("ended") if Log.handed_over?
          hooks.each { |hook| hook.call(failure) } if failure
        rescue StandardError
          # Raising here would change the program's exit status.
          nil
        end

        # A test runner exits with a failing status to sum up what has been reported already.
        def expected_exit?(error)
          SystemExit === error && (error.success? || @first_failures.key?(Channel.process))
        end

        def timed_out
          threads = Thread.list
          stacks = threads.flat_map do |thread|
            lines = thread.backtrace.to_a.reject { |line| line.start_with?(__dir__) }
            [thread == Thread.main ? "main" : thread.name, thread.status, joined(lines)]
          end
          Log.hand_over("timeout", threads, stacks)
        end

        # The error stands in for a receiver or key that it does not have.
        def subjects_of(error)
          has_receiver = [NameError, KeyError, FrozenError].any? { |type| type === error }
          receiver = attempt(error) { has_receiver ? error.receiver : error }
          [error, receiver, attempt(error) { KeyError === error ? error.key : error }]
        end

        def facts(error)
          classes = error.class.ancestors.grep(Class).map { |type| Description::MODULE_NAME.bind_call(type) }
          message = attempt("") { Description.text(error.message, MESSAGE_LENGTH) }
          name = attempt("") { NameError === error ? error.name.to_s : "" }
          path = attempt("") { SyntaxError === error ? File.expand_path(error.path) : "" }
          corrections = attempt([]) { NameError === error ? error.corrections : [] }
          [joined(classes), message, Description.text(name), path, joined(corrections), joined(error.backtrace.to_a)]
        end

        def joined(lines) = lines.first(BACKTRACE_LINES).map { |line| line.to_s.b }.join("\n")

        def attempt(fallback)
          yield
        rescue StandardError
          fallback
        end
      end
    end
  end
end
