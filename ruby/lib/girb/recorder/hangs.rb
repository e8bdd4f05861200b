# frozen_string_literal: true

require_relative "channel"
require_relative "errors"
require_relative "handover"
require_relative "pinned"
require_relative "raises"
require_relative "watch"

module Girb
  module Recorder
    # Where each thread stood when the program was stopped: by the core's time limit, a signal, or Ruby's finding
    # that all of them wait.
    module Hangs
      using Pinned

      OWN_FOLDER = __dir__.b.freeze
      DEAD_THREADS = 3
      SIGNAL = SignalException

      # What stopped it, the process, the threads, and their fields.
      @stop = nil

      class << self
        def install
          # By the time it is reported, `ensure` clauses have let go of locks and closed queues.
          Raises.on_each { |error| stopped(error) if stops?(error) }
          # RSpec traps Ctrl+C, and ends the process at the second.
          Watch.method_in("/rspec/core/runner.rb", "handle_interrupt", :call) { stopped(nil) }
        end

        # The core asks again until it has an answer, since the log cannot be sent in the middle of a handover.
        def timed_out
          return if Handover.under_way? || Channel.process.girb_eql?(@answered)

          @answered = Channel.process
          deliver(nil, nil, *stacks)
        end

        # Says whether the failure came of such a stop. `is_unfinished` is for a test that its runner gave up.
        def delivered?(error, test, is_unfinished)
          stop, process, threads, fields = @stop
          return false unless process&.girb_eql?(Channel.process)
          return false unless is_unfinished || Errors.with_causes(error).girb_any? { _1.girb_equal?(stop) }

          @stop = nil
          deliver(stop || error, test, threads, fields)
          true
        end

        private

        def stops?(error) = error.girb_is_a?(SIGNAL) || "fatal".girb_eql?(error.girb_class.girb_name)

        # An exception is raised again by each `rescue` that passes it on.
        def stopped(error)
          @stop = [error, Channel.process, *stacks] unless error && @stop && @stop[0].girb_equal?(error)
        end

        def stacks
          dead = Raises.threads.girb_select { |thread| thread.girb_status.girb_equal?(nil) }[0, DEAD_THREADS]
          threads = Thread.girb_list.girb_concat(dead)
          [threads, threads.girb_map { |thread| stack_of(thread) }]
        end

        def stack_of(thread)
          lines = (thread.girb_backtrace || []).girb_reject { |line| line.girb_b.girb_start_with?(OWN_FOLDER) }
          name = thread.girb_equal?(Thread.girb_main) ? "main" : thread.girb_name
          [name, thread.girb_status || "dead", Errors.lines(lines)]
        end

        # `crates/recorder/src/hangs.rs` is the other end.
        def deliver(stop, test, threads, stacks)
          subjects = []
          fields = [test]
          add_error(stop, subjects, fields)
          threads.size.girb_times do |index|
            subjects << threads[index]
            fields.girb_concat(stacks[index])
            add_error(("dead".girb_eql?(stacks[index][1]) && Raises.latest_in(threads[index])) || nil, subjects, fields)
          end
          Handover.deliver("hang", subjects, fields)
        end

        def add_error(error, subjects, fields)
          fields << (error && "1")
          return unless error

          subjects.girb_concat(Errors.subjects_of(error))
          fields.girb_concat(Errors.facts(error))
        end
      end
    end
  end
end
