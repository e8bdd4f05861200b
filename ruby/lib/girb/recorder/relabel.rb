# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # Bytecode compiled from a string calls its top level "<compiled>", which would show in backtraces.
    # Ruby has no way to name it, so this changes the strings in the bytecode's binary form.
    module Relabel
      using Pinned

      NAME = "<compiled>"
      # As in "block (2 levels) in <compiled>".
      PREFIX = /\A(?:[a-z0-9() ]+ in )?\z/n
      SIZE_OFFSET = 12
      OBJECT_TABLE = "@24Lx4L"
      STRING_TYPE = 5
      TYPE_MASK = 0x3f
      # A type, an encoding and a length. A number under 128 is one odd byte.
      HEADER = 3

      class << self
        def call(bytecode, label)
          binary = bytecode.girb_to_binary
          count, table = binary.girb_unpack(OBJECT_TABLE)
          offsets = binary.girb_unpack("L#{count.girb_to_s}", offset: table)
          found = offsets[0]
          while (found = binary.girb_byteindex(NAME, found + 1)) && found < table
            index = (offsets.girb_bsearch_index { |offset| offset > found } || count) - 1
            rename(binary, table + (4 * index), offsets[index], found, label)
          end
          write_number(binary, SIZE_OFFSET, binary.girb_bytesize)
          Pinned::BYTECODE.girb_load_from_binary(binary)
        rescue RuntimeError
          # Bytecode that measures coverage has no binary form.
          bytecode
        end

        private

        # Points the table's entry at a new string, if the object that holds `found` is a label.
        def rename(binary, entry, offset, found, label)
          type, encoding, length = binary.girb_unpack("C3", offset:)
          prefix = binary.girb_byteslice(offset + HEADER, found - offset - HEADER)
          return unless prefix && type & TYPE_MASK == STRING_TYPE && encoding & 1 == 1 && PREFIX.girb_match?(prefix)
          return unless length == ((prefix.girb_bytesize + NAME.girb_bytesize) * 2) + 1

          write_number(binary, entry, binary.girb_bytesize)
          size = prefix.girb_bytesize + label.girb_bytesize
          binary.girb_append([type, encoding, (size * 2) + 1, prefix, label].girb_pack("C3a*a*"))
        end

        def write_number(binary, offset, number) = binary.girb_bytesplice(offset, 4, [number].girb_pack("L"))
      end
    end
  end
end
