# frozen_string_literal: true

require_relative "entries"
require_relative "pinned"
require_relative "shapes"

module Girb
  module Recorder
    # What runs at every step: the open chunk of the log, the counts of arms, and the places that take no
    # pictures for now. `crates/tape` has a faster twin of each public method, and the two must agree.
    #
    # Rewritten code calls these on Log, whose `turn`, `first_run`, `look_deep` and `look_at_miss` do the rest.
    module Tape
      using Pinned
      extend self

      # What an order holds beside its key, in multiples of FRAME_STEP.
      OTHERS = 3
      IS_LOOKUP = 4
      HAS_VALUE = 8
      HAS_SLOT = 16
      # Small, so that few large values pile up between two looks at the memory.
      CHUNK_ENTRIES = 384
      SHALLOW_MEMBERS = 32
      DEEP_MEMBERS = 200
      # An object with more instance variables is not looked into.
      FEW_VARIABLES = 8
      # How many shallow looks a place takes before it rests.
      SHARE = 8
      # rubocop:disable Style/MutableConstant
      LAST_FRAME = [0]
      LOOKS_DEEP = [true]
      # By arm: its runs since the counts were taken.
      COUNTS = []
      COUNTED = []
      # By slot: whether that place has taken its share of pictures, and how many it has taken.
      RESTING = []
      TAKEN = []
      USED = []
      # rubocop:enable Style/MutableConstant

      # Every call goes through these two, and an alias on an object of our own is the fastest way to pin
      # a method. Unlike a subclass, a singleton class is in no list.
      FIBERS = Fiber.allocate.singleton_class
      FIBERS.singleton_class.alias_method(:running, :current)
      # The number of the fiber that logged last. Each chunk names the fiber's thread again.
      NUMBERS = {}.compare_by_identity
      NUMBERS.singleton_class.alias_method(:of, :fetch)

      # `run` is a run of orders, as `rewrite/orders.rs` makes them. The methods that end in one follow it too.
      def step(value, frame, *run)
        follow(run, frame, value)
        value
      end

      # Pictures the values, and goes on into what they hold. Returns how many it looked at.
      def look_into(queue, limit)
        index = -1
        while (index += 1) < queue.size && index < limit
          shape = Shapes.of(value = queue[index])
          picture = shape == Shapes::OBJECT ? Shapes.of_variables(value) : Shapes.picture(value, DEEP_MEMBERS)
          next unless picture

          ENTRIES << Mark::PICTURE << picture
          opens = shape == Shapes::OBJECT ? picture[1] / 2 <= FEW_VARIABLES : shape > Shapes::STRING
          queue.girb_concat(picture[2]) if opens && queue.size < limit
        end
        index
      end

      # Starts a run of a method, block or file. A block names the frame that it closes over.
      def enter(site, arm, receiver, outer, *run)
        turn(true) if ENTRIES.size > CHUNK_ENTRIES
        number = NUMBERS.of(FIBERS.running, nil) || switch
        frame = (LAST_FRAME[0] += FRAME_STEP)
        ENTRIES << (frame + site) << receiver << outer << number
        count(arm)
        follow(run, frame)
        frame
      end

      # With `+`, a recorded redefinition of that would overflow the stack again in each frame that it unwinds.
      def leave(frame) = ENTRIES << (frame | Mark::LEFT) << nil

      # Counts a run of a branch.
      def arm(arm, frame, *run)
        count(arm)
        follow(run, frame)
      end

      # Counts a run of code that can repeat without entering any frame.
      def lap(arm, frame, receiver, *run)
        count(arm)
        if ENTRIES.size > CHUNK_ENTRIES
          turn(true)
          fiber
          ENTRIES << (frame + Mark::RECEIVER) << receiver
        end
        follow(run, frame)
        true
      end

      # The number of the running fiber.
      def fiber = NUMBERS.of(FIBERS.running, nil) || switch

      # Ends the open chunk if it is full.
      def tidy = (turn(true) if ENTRIES.size > CHUNK_ENTRIES)

      # How many entries `take` would give.
      def size = ENTRIES.size

      # Keeps the open chunk and the one before it apart. Only the twin joins chunks.
      def hold = nil

      # Gives up the entries, as one piece or more. The last is the chunk that was open. A piece is a list that
      # begins with its size.
      def take
        NUMBERS.girb_clear
        entries = ENTRIES.girb_slice!(0, ENTRIES.size)
        [[entries.size, entries]]
      end

      # The entries of a piece.
      def open(piece) = piece[1]

      # Lets go of the objects that can hold others, and keeps what names them. Only the twin can.
      def lighten(_piece) = nil

      # Frees its memory now, which Ruby would otherwise count towards the next collection.
      def discard(piece) = piece[1].girb_clear

      # The values of the last steps, the newest first.
      def latest(count)
        values = []
        index = ENTRIES.size
        while (index -= 2) >= 0 && values.size < count
          low = (ENTRIES[index] || 0) % FRAME_STEP
          values << ENTRIES[index + 1] if low == Mark::RECEIVER || low >= Mark::COUNT
        end
        values
      end

      # Each arm that has run since the last time, and its count, in turn.
      def take_counts
        counts = []
        COUNTED.girb_slice!(0, COUNTED.size).girb_each do |arm|
          counts << arm << (COUNTS[arm] || 0)
          COUNTS[arm] = nil
        end
        counts
      end

      # Pictures a value, and nothing that it holds.
      def glance(value)
        picture = Shapes.picture(value, SHALLOW_MEMBERS)
        (ENTRIES << Mark::PICTURE << picture) if picture
      end

      def resting?(slot) = RESTING[slot]

      # The place takes no picture until `wake`.
      def rest(slot)
        use(slot)
        RESTING[slot] = true
      end

      # A test begins, or an assertion has held. What comes next is what may fail.
      def wake = USED.girb_slice!(0, USED.size).girb_each { |slot| RESTING[slot] = TAKEN[slot] = nil }

      def looks_deep(is_deep) = LOOKS_DEEP[0] = is_deep

      private

      def follow(run, frame, first = nil)
        index = -1
        while (order = run[index += 1])
          key = order % FRAME_STEP
          flags = order / FRAME_STEP
          value = flags & HAS_VALUE == 0 ? first : run[index += 1]
          ENTRIES << (frame + key) << value if key > 0
          next if flags & HAS_SLOT == 0

          slot = run[index += 1]
          look(slot, [value, *run[index + 1, flags & OTHERS]]) unless RESTING[slot]
          look_at_miss(slot + 1) unless value || flags & IS_LOOKUP == 0 || RESTING[slot + 1]
          index += flags & OTHERS
        end
      end

      def look(slot, values)
        return look_deep(slot, values) if LOOKS_DEEP[0]

        found = values[0] ? nil : true
        values.girb_each { |value| found = glance(value) || found }
        looked(slot, found)
      end

      # A place of numbers or plain objects rests for good.
      def looked(slot, may_have_contents)
        RESTING[slot] = true unless (may_have_contents || TAKEN[slot]) && use(slot) < SHARE
      end

      def use(slot)
        USED << slot unless TAKEN[slot]
        TAKEN[slot] = (TAKEN[slot] || 0) + 1
      end

      def count(arm)
        runs = COUNTS[arm]
        COUNTS[arm] = (runs || 0) + 1
        return if runs

        COUNTED << arm
        first_run(arm)
      end

      def switch
        running = FIBERS.running
        number = running.girb___id__
        thread = Thread.girb_current
        NUMBERS.girb_clear
        ENTRIES << Mark::THREAD << thread << 0 << number
        NUMBERS.girb_store(running, number)
      end
    end
  end
end
