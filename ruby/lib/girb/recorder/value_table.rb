# frozen_string_literal: true

require_relative "description"

module Girb
  module Recorder
    # Packs events for the core. A value becomes a reference: odd for a small integer, and otherwise
    # twice its place in a table of descriptions.
    class ValueTable
      SMALL = (-(2**60)..(2**60))
      # The values nearest to the failure are described in the most depth.
      RECENT_ENTRIES = 4000
      RECENT_MEMBERS = 5000
      OLDER_MEMBERS = 32
      MEMBER_BUDGET = (5000..60_000)
      DEPTH = 3
      CLASS_OF = Kernel.instance_method(:class)
      FROZEN = Kernel.instance_method(:frozen?)
      IDENTITY = BasicObject.instance_method(:__id__)

      def initialize
        @references = {}.compare_by_identity
        @classes = Hash.new { |known, type| known[type] = reference(type) }.compare_by_identity
        @waiting = []
        @numbers = []
        @texts = []
      end

      # Returns the events, the subjects, and the table's numbers and texts.
      def encode(entries, subjects)
        subjects = subjects.map { |subject| reference(subject) }
        recent = [entries.size - RECENT_ENTRIES, 0].max
        replace_values(entries, recent, entries.size)
        describe_waiting(RECENT_MEMBERS, subjects.empty? ? MEMBER_BUDGET.min : MEMBER_BUDGET.max)
        replace_values(entries, 0, recent)
        describe_waiting(OLDER_MEMBERS, recent.clamp(MEMBER_BUDGET))
        [entries.pack("q<*"), subjects.pack("q<*"), @numbers.pack("q<*"), @texts.pack("a*" * @texts.size)]
      ensure
        # A stale pointer on the machine's stack would otherwise keep every value alive.
        @references.clear
      end

      private

      def replace_values(entries, first, last)
        index = last + 1
        entries[index] = reference(entries[index]) while (index -= 2) > first
      end

      def reference(value)
        return (value * 2) + 1 if Integer === value && SMALL.cover?(value)

        @references[value] ||= begin
          @waiting << value
          @references.size * 2
        end
      end

      def describe_waiting(members, budget)
        @budget = budget
        depth = 0
        until @waiting.empty?
          limit = (depth += 1) > DEPTH ? 0 : members
          @waiting.slice!(0..).each { |object| describe(object, @budget.positive? ? limit : 0) }
          members = OLDER_MEMBERS
        end
      end

      def describe(object, limit)
        type = CLASS_OF.bind_call(object)
        shape, text, size, keys, values = Description.of(object, type, limit)
        identity = shape <= Description::SYMBOL ? 0 : IDENTITY.bind_call(object)
        @texts << text
        @numbers.push(shape, identity, @classes[type], FROZEN.bind_call(object) ? 1 : 0, size, text.bytesize)
        add_members(keys, values || [])
      end

      def add_members(keys, values)
        @budget -= values.size
        @numbers << values.size
        values.each_with_index { |value, index| @numbers << reference(keys ? keys[index] : index) << reference(value) }
      end
    end
  end
end
