# frozen_string_literal: true

module Girb
  module Probe
    # Makes any string valid UTF-8 without losing what it held.
    module Text
      UNLABELLED = [Encoding::BINARY, Encoding::US_ASCII, Encoding::UTF_8].freeze

      class << self
        def utf8(string)
          string = String.new(string)
          return escape_invalid(string.force_encoding(Encoding::UTF_8)) if UNLABELLED.include?(string.encoding)

          string.encode(Encoding::UTF_8)
        rescue EncodingError
          transcode_by_character(string)
        end

        # The cost depends on `limit` alone, however long the string is.
        def bounded(string, limit)
          size = String.instance_method(:bytesize).bind_call(string)
          size > limit ? "#{utf8(head(string, limit))}… (#{size} bytes)" : utf8(string)
        end

        # Up to `limit` bytes, without half a character at the end.
        def head(string, limit)
          start = String.instance_method(:byteslice).bind_call(string, 0, limit)
          return start if start.valid_encoding?

          (1..3).map { start.byteslice(0, [limit - _1, 0].max) }.find(&:valid_encoding?) || start
        end

        private

        def escape_invalid(string)
          string.valid_encoding? ? string : string.scrub { escape(_1) }
        end

        def transcode_by_character(string)
          string.each_char.map do |character|
            character.encode(Encoding::UTF_8)
          rescue EncodingError
            escape(character)
          end.join
        end

        def escape(bytes)
          bytes.each_byte.map { format("\\x%02X", _1) }.join
        end
      end
    end
  end
end
