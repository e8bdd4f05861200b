# frozen_string_literal: true

require_relative "entries"
require_relative "handover"
require_relative "pictures"
require_relative "segments"
require_relative "shared_state"
require_relative "tape"

module Girb
  module Recorder
    # All that rewritten code refers to. Most of it is the Tape.
    module Log
      extend Tape

      # Rewritten code appends to this itself where a call would let another thread in.
      EVENTS = ENTRIES

      class << self
        # State that outlives a test is being written.
        def share(slot, frame, receiver, value, key)
          step(receiver, frame, Mark::RECEIVER)
          SharedState.written(slot, value, key)
        end

        def alter?(slot, root, result) = SharedState.altered?(slot, root, result)

        # Lets go of every recorded object, so that the program's own `GC.start` can collect it.
        def release
          SharedState.release
          Handover.deliver("steps", [], [])
        end

        def raised(error)
          number = fiber
          ENTRIES << Mark::RAISED << error << 0 << number
          Pictures.raised
          tidy
        end

        # The block describes it, as `Facts` says.
        def fact(&description)
          number = fiber
          ENTRIES << Mark::FACT << description << 0 << number
          tidy
        end

        private

        def turn(may_have_opened_files) = Handover.turn(may_have_opened_files)
        def first_run(arm) = Segments.first_run(arm)
        def look_deep(slot, values) = Pictures.look_deep(slot, values)
        def look_at_miss(slot) = Pictures.missed(slot)
      end
    end
  end
end
