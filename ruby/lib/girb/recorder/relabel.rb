# frozen_string_literal: true

module Girb
  module Recorder
    # Bytecode compiled from a string calls its top level "<compiled>", which would show in backtraces.
    # Ruby has no way to name it, so this changes the strings in the bytecode's binary form.
    module Relabel
      LABEL = /\A(?:[a-z0-9() ]+ in )?\K<compiled>\z/n
      SIZE_OFFSET = 12
      OBJECT_TABLE = "@24Lx4L"
      STRING_TYPE = 5
      TYPE_MASK = 0x3f

      class << self
        def call(bytecode, label)
          binary = bytecode.to_binary
          count, table = binary.unpack(OBJECT_TABLE)
          binary.unpack("L#{count}", offset: table).each_with_index do |offset, index|
            text = short_string(binary, offset)
            next unless text&.match?(LABEL)

            binary[table + (4 * index), 4] = [binary.bytesize].pack("L")
            append_string(binary, binary.byteslice(offset, 2), text.sub(LABEL, label))
          end
          binary[SIZE_OFFSET, 4] = [binary.bytesize].pack("L")
          RubyVM::InstructionSequence.load_from_binary(binary)
        rescue RuntimeError
          # Bytecode that measures coverage has no binary form.
          bytecode
        end

        private

        # A string is a type, an encoding, a length and its bytes. A number under 128 is one odd byte.
        def short_string(binary, offset)
          type, encoding, length = binary.unpack("C3", offset:)
          binary.byteslice(offset + 3, length >> 1) if type & TYPE_MASK == STRING_TYPE && encoding.odd? && length.odd?
        end

        def append_string(binary, type_and_encoding, text)
          binary << type_and_encoding << ((text.bytesize << 1) | 1) << text
        end
      end
    end
  end
end
