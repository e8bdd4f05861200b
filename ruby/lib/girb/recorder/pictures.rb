# frozen_string_literal: true

require_relative "pinned"
require_relative "tape"

module Girb
  module Recorder
    # Logs what objects hold, as they hold it. A picture costs several steps, so each place in the
    # source takes only so many in one test. The core shows nothing that no picture vouches for.
    module Pictures
      using Pinned

      # By slot: how many deep looks that place has taken.
      TAKEN = [] # rubocop:disable Style/MutableConstant
      # While the allowance lasts, pictures go deep, and a place takes more of them. The program has one,
      # and its tests together have another.
      ALLOWANCE = 30_000
      DEEP_SHARE = 64
      MISSES = 3
      DEEP_OBJECTS = 120
      # How many raises of one test get a deep look at the values before them.
      DEEP_RAISES = 4

      @allowance = ALLOWANCE
      @used = []
      @raises = 0

      class << self
        def look_deep(slot, values)
          # The values count as one, and each of their members as another.
          @allowance += values.size - 1
          Tape.looks_deep(false) if (@allowance -= Tape.look_into(values, DEEP_OBJECTS)) <= 0
          Tape.rest(slot) if count(slot) >= DEEP_SHARE
        end

        # A lookup has given nil, so what it looked in is about to matter.
        def missed(slot)
          Tape.rest(slot) if count(slot) >= (@allowance > 0 ? DEEP_SHARE : MISSES)
          Tape.look_into(Tape.latest(4), 12)
        end

        def raised
          return Tape.look_into(Tape.latest(12), DEEP_OBJECTS) if (@raises += 1) <= DEEP_RAISES

          Tape.latest(4).girb_each { |value| Tape.glance(value) }
        end

        # A test begins.
        def renew
          Tape.wake
          @used.girb_slice!(0, @used.size).girb_each { |slot| TAKEN[slot] = nil } if @used.size > 0
          unless @has_tests
            @allowance = ALLOWANCE
            Tape.looks_deep(true)
          end
          @has_tests = true
          @raises = 0
        end

        private

        def count(slot)
          taken = TAKEN[slot]
          @used << slot unless taken
          TAKEN[slot] = (taken || 0) + 1
        end
      end
    end
  end
end
