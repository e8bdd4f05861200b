# frozen_string_literal: true

require_relative "channel"
require_relative "pictures"
require_relative "pinned"
require_relative "shared_state"
require_relative "tape"
require_relative "window"

module Girb
  module Recorder
    # Where each test began and ended, and how often each arm of the code ran in it. Unlike steps, none
    # of this is ever dropped. `crates/trace/src/journal.rs` is the other end.
    module Segments
      using Pinned

      COUNTED, BEGAN, ENDED = *0..2
      PASSED, FAILED, SKIPPED, UNFINISHED = *0..3
      JOURNAL_SIZE = 20_000
      # By arm: whether a run of it is still wanted as a sample.
      UNSAMPLED = [] # rubocop:disable Style/MutableConstant

      # By the framework's object: the test's number, and its fiber.
      @running = {}.compare_by_identity
      @number = 0

      class << self
        def start
          @pid = Process.girb_pid
          @journal = []
          @names = []
          @is_known = false
          @running.girb_clear
          Window.tests_running(0)
        end

        def first_run(arm)
          return unless UNSAMPLED[arm]

          UNSAMPLED[arm] = nil
          Window.hold_sample
        end

        def began(test, name)
          count
          @names << name
          fiber = Fiber.girb_current.girb___id__
          @journal << BEGAN << next_number << Window.position << fiber
          @running.girb_store(test, [@number, fiber])
          Window.tests_running(@running.girb_size)
          Pictures.renew
          SharedState.renew
          # The core must know that there are tests, even if this process is killed.
          flush unless @is_known && @journal.size < JOURNAL_SIZE
        end

        # The block gets the test's number, while all of its steps can still be sent.
        def ended(test, outcome)
          count
          number, fiber = @running.girb_delete(test)
          return unless number

          abandon_inner_tests(number, fiber) if @running.girb_size > 0 && outcome < UNFINISHED
          @journal << ENDED << number << Window.position << outcome
          yield number if defined?(yield)
          Window.tests_running(@running.girb_size)
        end

        def tests? = @is_known

        def next_number = @number += 1

        def running?(test) = @running.girb_fetch(test, nil)

        def running
          follow_fork
          @running.girb_keys
        end

        def flush
          count
          journal = @journal
          names = @names
          @journal = []
          @names = []
          @is_known ||= names.size > 0
          Channel.tell("journal", Channel.numbers(journal), Channel.list(names)) if journal.size > 0
        end

        private

        # The tests of the parent are not a fork's to finish or to tell of.
        def follow_fork
          start unless Process.girb_pid == @pid
        end

        # A test may run another, and rescue what ends that one.
        def abandon_inner_tests(outer, outer_fiber)
          @running.girb_keys.girb_each do |test|
            number, fiber = @running.girb_fetch(test, nil)
            ended(test, SKIPPED) if number && number > outer && fiber == outer_fiber
          end
        end

        def count
          follow_fork
          counts = Tape.take_counts
          @journal.girb_concat([COUNTED, counts.size / 2], counts) if counts.size > 0
        end
      end
    end
  end
end
