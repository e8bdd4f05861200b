# frozen_string_literal: true

require_relative "entries"
require_relative "handover"
require_relative "pictures"
require_relative "pinned"
require_relative "segments"
require_relative "window"

module Girb
  module Recorder
    # All that rewritten code refers to. It appends each step to EVENTS itself.
    module Log
      using Pinned

      EVENTS = ENTRIES
      RESTING = Pictures::RESTING
      COUNTS = Segments::COUNTS
      # Small, so that few large values pile up between two looks at the memory.
      CHUNK_ENTRIES = 384
      LAST_FRAME = [0] # rubocop:disable Style/MutableConstant

      # Every call goes through these two, and an alias on an object of our own is the fastest way to pin
      # a method. Unlike a subclass, a singleton class is in no list.
      FIBERS = Fiber.allocate.singleton_class
      FIBERS.singleton_class.alias_method(:running, :current)
      # The number of the fiber that logged last. Each chunk names the fiber's thread again.
      NUMBERS = {}.compare_by_identity
      NUMBERS.singleton_class.alias_method(:of, :fetch)

      class << self
        # Starts a run of a method, block or file. A block names the frame that it closes over.
        def enter(site, arm, receiver, outer)
          turn if ENTRIES.size > CHUNK_ENTRIES
          fiber = NUMBERS.of(FIBERS.running, nil) || switch
          frame = (LAST_FRAME[0] += FRAME_STEP)
          ENTRIES << (frame + site) << receiver << outer << fiber
          (count = COUNTS[arm]) ? COUNTS[arm] = count + 1 : Segments.first_run(arm)
          frame
        end

        # Counts a run of a branch.
        def arm(arm)
          (count = COUNTS[arm]) ? COUNTS[arm] = count + 1 : Segments.first_run(arm)
        end

        # Counts a run of code that can repeat without entering any frame.
        def lap(arm, frame, receiver)
          (count = COUNTS[arm]) ? COUNTS[arm] = count + 1 : Segments.first_run(arm)
          return true if ENTRIES.size <= CHUNK_ENTRIES

          turn
          switch
          ENTRIES << (frame + Mark::RECEIVER) << receiver
        end

        def look(slot, first, second = nil, third = nil, fourth = nil)
          Pictures.look(slot, first, second, third, fourth)
        end

        def missed(slot) = Pictures.missed(slot)

        # State that outlives a test is being written.
        def share(slot, frame, receiver)
          ENTRIES << (frame + Mark::RECEIVER) << receiver
          Window.hold_for(slot)
        end

        # Lets go of every recorded object, so that the program's own `GC.start` can collect it.
        def release
          NUMBERS.girb_clear
          Handover.deliver("steps", [], [])
        end

        def raised(error)
          fiber = NUMBERS.of(FIBERS.running, nil) || switch
          ENTRIES << Mark::RAISED << error << 0 << fiber
          Pictures.raised
          turn if ENTRIES.size > CHUNK_ENTRIES
        end

        private

        def turn
          Handover.turn
          NUMBERS.girb_clear
        end

        def switch
          fiber = FIBERS.running
          number = fiber.girb___id__
          thread = Thread.girb_current
          NUMBERS.girb_clear
          ENTRIES << Mark::THREAD << thread << 0 << number
          NUMBERS.girb_store(fiber, number)
        end
      end
    end
  end
end
