# frozen_string_literal: true

require_relative "entries"
require_relative "pinned"
require_relative "shapes"

module Girb
  module Recorder
    # Logs what objects hold, as they hold it. A picture costs several steps, so each place in the
    # source takes only so many in one test. The core shows nothing that no picture vouches for.
    module Pictures
      using Pinned
      using Shapes

      # By slot: whether that place has taken its share. Rewritten code reads it.
      RESTING = [] # rubocop:disable Style/MutableConstant
      TAKEN = [] # rubocop:disable Style/MutableConstant
      # While the allowance lasts, pictures go deep, and a place takes more of them. The program has one,
      # and its tests together have another.
      ALLOWANCE = 30_000
      DEEP_SHARE = 64
      MISSES = 3
      DEEP_OBJECTS = 120
      DEEP_MEMBERS = 200
      SHALLOW_MEMBERS = 32
      # An object with more instance variables is not looked into.
      FEW_VARIABLES = 8
      # How many raises of one test get a deep look at the values before them.
      DEEP_RAISES = 4

      @allowance = ALLOWANCE
      @used = []
      @raises = 0

      class << self
        def look(slot, first, second, third, fourth)
          return look_deep(slot, [first, second, third, fourth]) if @allowance > 0

          RESTING[slot] = true
          found = shallow(first)
          found = shallow(second) || found if second
          found = shallow(third) || found if third
          found = shallow(fourth) || found if fourth
          # A place of numbers or plain objects rests for good.
          @used << slot if first ? found : true
        end

        # A lookup has given nil, so what it looked in is about to matter.
        def missed(slot)
          RESTING[slot] = true if count(slot) >= (@allowance > 0 ? DEEP_SHARE : MISSES)
          deep(latest(4), 12)
        end

        def raised
          return deep(latest(12), DEEP_OBJECTS) if (@raises += 1) <= DEEP_RAISES

          latest(4).girb_each { |value| shallow(value) }
        end

        # A test begins.
        def renew
          used = @used
          @used = []
          used.girb_each { |slot| TAKEN[slot] = RESTING[slot] = nil }
          @allowance = ALLOWANCE unless @has_tests
          @has_tests = true
          @raises = 0
        end

        private

        def count(slot)
          taken = TAKEN[slot]
          @used << slot unless taken
          TAKEN[slot] = (taken || 0) + 1
        end

        def look_deep(slot, values)
          @allowance -= deep(values, DEEP_OBJECTS) - 3
          RESTING[slot] = true if count(slot) >= DEEP_SHARE
        end

        def shallow(value)
          picture = value.girb_picture(SHALLOW_MEMBERS)
          (ENTRIES << Mark::PICTURE << picture) if picture
        end

        # Goes on into what the values hold. Returns how many it looked at.
        def deep(queue, limit)
          index = -1
          while (index += 1) < queue.size && index < limit
            value = queue[index]
            picture = value && (value.girb_picture(DEEP_MEMBERS) || variables_of(value))
            next unless picture

            ENTRIES << Mark::PICTURE << picture
            queue.girb_concat(picture[2]) if queue.size < limit && opens?(value, picture)
          end
          index
        end

        def variables_of(value) = (Shapes.of_variables(value) if value.girb_shape == Shapes::OBJECT)

        def opens?(value, picture)
          shape = value.girb_shape
          shape == Shapes::OBJECT ? picture[1] / 2 <= FEW_VARIABLES : shape > Shapes::STRING
        end

        def latest(count)
          values = []
          index = ENTRIES.size
          while (index -= 2) >= 0 && values.size < count
            key = ENTRIES[index]
            values << ENTRIES[index + 1] if key && key % FRAME_STEP >= Mark::RECEIVER
          end
          values
        end
      end
    end
  end
end
