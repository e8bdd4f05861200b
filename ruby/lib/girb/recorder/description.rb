# frozen_string_literal: true

module Girb
  module Recorder
    # What the core is told about one object. None of the program's own methods is called.
    module Description
      SCALAR, SYMBOL, STRING, ARRAY, HASH, RECORD, MODULE, PRINTED, ERROR, OBJECT = *0..9
      TEXT_LENGTH = 200
      # Classes whose own `to_s` says more than their instance variables, and has no effects.
      PRINTABLE = %w[Time Date DateTime Pathname BigDecimal Encoding MatchData].freeze

      def self.methods_of(type, *names) = names.map { |name| type.instance_method(name) }

      MODULE_NAME, = methods_of(Module, :to_s)
      VARIABLES, VARIABLE = methods_of(Kernel, :instance_variables, :instance_variable_get)
      STRING_SLICE, STRING_SIZE = methods_of(String, :byteslice, :bytesize)
      ARRAY_FIRST, ARRAY_SIZE = methods_of(Array, :first, :size)
      HASH_KEYS, HASH_VALUES, HASH_SIZE = methods_of(Hash, :keys, :values, :size)
      STRUCT_PAIRS, = methods_of(Struct, :to_h)
      DATA_PAIRS, = methods_of(Data, :to_h)
      MESSAGE, = methods_of(Exception, :to_s)

      class << self
        # Returns the shape, a text, the size, and the keys and values of at most `limit` members.
        def of(object, type, limit)
          case object
          when String then [STRING, text(object), STRING_SIZE.bind_call(object)]
          when Symbol then [SYMBOL, text(object.name), 0]
          when Array then [ARRAY, "", ARRAY_SIZE.bind_call(object), nil, ARRAY_FIRST.bind_call(object, limit)]
          when Hash then pairs(HASH, object, limit)
          when nil, true, false, Integer, Float, Rational then [SCALAR, text(object.inspect), 0]
          else other(object, type, limit)
          end
        rescue StandardError
          [OBJECT, "", -1]
        end

        # The start of a string, as UTF-8 where it can be.
        def text(string, length = TEXT_LENGTH)
          start = STRING_SLICE.bind_call(string, 0, length)
          return start if start.encoding == Encoding::UTF_8 || start.encoding == Encoding::BINARY || start.ascii_only?

          start.encode(Encoding::UTF_8, invalid: :replace, undef: :replace)
        rescue EncodingError
          start
        end

        private

        def other(object, type, limit)
          case object
          when Module then [MODULE, text(MODULE_NAME.bind_call(object)), -1]
          when Struct then pairs(RECORD, STRUCT_PAIRS.bind_call(object), limit)
          when Data then pairs(RECORD, DATA_PAIRS.bind_call(object), limit)
          when Exception then [ERROR, text(summary(object)), -1]
          when Regexp then [PRINTED, text(object.inspect), -1]
          when Range then [PRINTED, [object.begin, object.end].all?(Numeric) ? object.to_s : "#<Range>", -1]
          else plain_object(object, MODULE_NAME.bind_call(type), limit)
          end
        end

        def plain_object(object, class_name, limit)
          return [PRINTED, text(object.to_s), -1] if PRINTABLE.include?(class_name)

          names = VARIABLES.bind_call(object)
          [OBJECT, "", names.size, names, names.first(limit).map { |name| VARIABLE.bind_call(object, name) }]
        end

        def pairs(shape, hash, limit)
          size = HASH_SIZE.bind_call(hash)
          return [shape, "", size] if limit.zero?

          [shape, "", size, HASH_KEYS.bind_call(hash), HASH_VALUES.bind_call(hash).first(limit)]
        end

        # A NameError builds its message by inspecting the receiver.
        def summary(error) = NameError === error ? error.name.to_s : MESSAGE.bind_call(error)
      end
    end
  end
end
