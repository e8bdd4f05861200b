# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # Sorts any object, and copies what it holds, without calling a method of its own.
    #
    # A picture is `[object, size, contents]`: the start of a string or an array, or else the first keys
    # and values in turn. The size is doubled, plus one if the object is frozen.
    module Shapes
      using Pinned

      SCALAR, SYMBOL, STRING, ARRAY, HASH, STRUCT, MODULE, PRINTED, ERROR, OBJECT, DATA = *0..10
      BYTES_PER_MEMBER = 12
      SMALL = 2**60

      refine BasicObject do
        def girb_shape = OBJECT
        def girb_picture(_members) = nil
        # A small integer is sent as itself.
        def girb_inline = nil
      end

      refine Integer do
        def girb_shape = SCALAR
        def girb_inline = ((self * 2) + 1 if self < SMALL && self + SMALL > 0)
      end

      [NilClass, TrueClass, FalseClass, Float, Rational].each { |type| refine(type) { def girb_shape = SCALAR } }
      [Encoding, MatchData, Range, Regexp, Time].each { |type| refine(type) { def girb_shape = PRINTED } }
      refine(Symbol) { def girb_shape = SYMBOL }
      refine(Module) { def girb_shape = MODULE }
      refine(Exception) { def girb_shape = ERROR }

      refine String do
        def girb_shape = STRING

        def girb_picture(members)
          [self, (girb_bytesize * 2) + (girb_frozen? ? 1 : 0), girb_byteslice(0, members * BYTES_PER_MEMBER)]
        end
      end

      refine Array do
        def girb_shape = ARRAY

        # A slice would share the array's memory, and its next change would then copy all of it.
        def girb_picture(members)
          size = girb_size
          [self, (size * 2) + (girb_frozen? ? 1 : 0), size > members ? girb_values_at(0...members) : [*self]]
        end
      end

      refine Hash do
        def girb_shape = HASH

        # While a block goes through a hash, no other thread may add to it. So it is all, or nothing.
        def girb_picture(members)
          size = girb_size
          [self, (size * 2) + (girb_frozen? ? 1 : 0), size > members ? [] : girb_flatten]
        end
      end

      refine Struct do
        def girb_shape = STRUCT
        def girb_picture(_members) = Shapes.of_pairs(self, girb_to_h.girb_flatten)
      end

      refine Data do
        def girb_shape = DATA
        def girb_picture(_members) = Shapes.of_pairs(self, girb_to_h.girb_flatten)
      end

      def self.of_pairs(object, pairs) = [object, pairs.size + (object.girb_frozen? ? 1 : 0), pairs]

      using self

      # Ruby caches no call of a refined method on values of many classes, so busy code uses these, which
      # have faster twins in `crates/tape`.
      class << self
        def of(value) = value.girb_shape
        def picture(value, members) = value.girb_picture(members)
        def inline(value) = value.girb_inline
        def class_of(object) = object.girb_class
        def identity(object) = object.girb___id__

        # The picture of an object's instance variables.
        def of_variables(object)
          pairs = []
          object.girb_instance_variables.girb_each { |name| pairs << name << object.girb_instance_variable_get(name) }
          of_pairs(object, pairs)
        end
      end
    end
  end
end
