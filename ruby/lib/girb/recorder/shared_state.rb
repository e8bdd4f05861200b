# frozen_string_literal: true

require_relative "pinned"
require_relative "shapes"
require_relative "tape"
require_relative "window"

module Girb
  module Recorder
    # Holds on to the writes that a later test may depend on: the latest of each place in the source, for each key.
    #
    # The source does not show that `@options[:a] = 1` changes a constant. So the objects that shared variables
    # lead to are known here, by their ids, which keep nothing alive.
    module SharedState
      using Pinned

      # A place with a key has so many slots, as in `rewrite/sharing.rs`. Further keys share the last.
      KEYS = 16
      OBJECTS_OF_A_VALUE = 24
      OBJECTS = 200_000

      # By slot: what it wrote since a test last began, and its keys.
      WRITTEN = [] # rubocop:disable Style/MutableConstant
      INDEXES = [] # rubocop:disable Style/MutableConstant

      @slots = []
      @lasting = {}

      class << self
        def written(slot, value, key)
          @slots << slot unless WRITTEN[slot]
          if Window.testing?
            learn(value) unless WRITTEN[slot]
            WRITTEN[slot] = true
            Window.hold_for(key ? slot + index(slot, key) : slot)
          else
            WRITTEN[slot] = value || true
            Window.hold_for(slot)
          end
        end

        # A place that changes another object is not asked again in this test.
        def altered?(slot, root, result)
          return true if Window.testing? && (lasting?(root) || lasting?(result))

          Tape.rest(slot)
          false
        end

        # A test begins. What was written outside tests is looked into only now, so a script never pays for that.
        def renew = take { |value| learn(value) }

        def release = take { nil }

        private

        def take
          @slots.girb_slice!(0, @slots.size).girb_each do |slot|
            yield WRITTEN[slot]
            WRITTEN[slot] = nil
          end
        end

        def lasting?(object)
          shape = Shapes.of(object)
          shape == Shapes::MODULE || (shape > Shapes::SYMBOL && @lasting.girb_fetch(Shapes.identity(object), false))
        end

        def index(slot, key)
          return 0 unless Shapes.of(key) <= Shapes::SYMBOL || Shapes.class_of(key).girb_equal?(String)

          known = (INDEXES[slot] ||= {})
          known.girb_fetch(key) { known.girb_size < KEYS - 1 ? known.girb_store(key, known.girb_size) : KEYS - 1 }
        end

        def learn(value)
          queue = [value]
          index = -1
          while (index += 1) < queue.size && index < OBJECTS_OF_A_VALUE && @lasting.girb_size < OBJECTS
            object = queue[index]
            next if Shapes.of(object) <= Shapes::SYMBOL || lasting?(object)

            @lasting.girb_store(Shapes.identity(object), true) unless object.girb_frozen?
            queue.girb_concat(members(object)) unless Shapes.of(object) == Shapes::STRING
          end
        end

        def members(object)
          picture = Shapes.picture(object, OBJECTS_OF_A_VALUE) || Shapes.of_variables(object)
          picture[2].girb_select { |member| Shapes.of(member) > Shapes::SYMBOL }
        end
      end
    end
  end
end
