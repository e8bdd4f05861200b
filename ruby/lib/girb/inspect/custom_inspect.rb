# frozen_string_literal: true

module Girb
  module Probe
    # Calls `inspect` methods that the user or a gem wrote, within one allowance of time for them all.
    class CustomInspect
      # Ruby cannot be interrupted while it inspects one string, which takes seconds at this size.
      HUGE_STRING_BYTES = 4_000_000
      MAX_OBJECTS_SEARCHED = 200

      def initialize(each_seconds, total_seconds)
        @each_seconds = each_seconds
        @seconds_left = total_seconds
        @too_slow = {}.compare_by_identity
      end

      # Returns the text, or nil and the reason that there is none.
      def call(object)
        klass = Reflection.class_of(object)
        return [nil, "inspect was too slow"] if @too_slow[klass]
        return [nil, "inspect was skipped"] if @seconds_left <= 0 || holds_huge_string?(object)

        seconds = [@each_seconds, @seconds_left].min
        outcome = OnRails.quietly { timed { Deadline.attempt(seconds, grace: 0.02) { object.inspect } } }
        return [outcome.value, nil] if String === outcome.value

        @seconds_left = 0 if outcome.stopped == :interrupted
        @too_slow[klass] = true if outcome.stopped
        [nil, reason_for(outcome)]
      end

      private

      def timed
        started = Original.now
        yield
      ensure
        @seconds_left -= Original.now - started
      end

      def reason_for(outcome)
        return "inspect was too slow" if outcome.stopped
        return "inspect would run a query" if OnRails::EffectWatch::Blocked === outcome.error

        outcome.error ? "inspect raised #{Reflection.class_name(outcome.error)}" : "inspect returned no string"
      end

      def holds_huge_string?(object)
        queue = [object]
        MAX_OBJECTS_SEARCHED.times do
          break if queue.empty?

          item = queue.shift
          return true if String === item && String.instance_method(:bytesize).bind_call(item) > HUGE_STRING_BYTES

          queue.concat(parts_of(item)) if queue.size < MAX_OBJECTS_SEARCHED
        end
        false
      end

      def parts_of(object)
        case object
        when Module then []
        when Array then Array.instance_method(:first).bind_call(object, 20)
        when Hash then Hash.instance_method(:each_value).bind_call(object).first(20)
        when Struct then Struct.instance_method(:to_a).bind_call(object)
        else Reflection.instance_variables_of(object).values
        end
      end
    end
  end
end
