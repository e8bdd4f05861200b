# frozen_string_literal: true

require_relative "channel"
require_relative "entries"
require_relative "pinned"
require_relative "shapes"
require_relative "texts"

module Girb
  module Recorder
    # Packs chunks for the core, as `crates/trace/src/batch.rs` describes. A value becomes a reference:
    # odd for a small integer, and otherwise twice its place among the objects of the table.
    module Batch
      using Pinned
      using Shapes

      OBJECT_ROW, PICTURE_ROW, LAST_PICTURE_ROW = *0..2
      NO_TEXT = 1
      TEXT_BYTES = 4000
      # The values nearest to the failure are described in the most depth.
      RECENT_CHUNKS = 10
      RECENT_MEMBERS = 5000
      OLDER_MEMBERS = 32
      # How many members the last pictures may have in all, at a failure and otherwise.
      FAILURE_BUDGET = 40_000
      ROUTINE_BUDGET = 2000
      DEPTH = 3

      @references = {}.compare_by_identity

      class << self
        # Returns the fields of one batch. The chunks' entries are replaced.
        def encode(chunks, subjects, budget)
          begin_table
          @budget = budget
          subjects = subjects.girb_map { |subject| reference(subject) }
          index = chunks.size
          while (index -= 1) >= 0
            replace_values(chunks[index][1])
            describe_waiting(chunks.size - index > RECENT_CHUNKS ? OLDER_MEMBERS : RECENT_MEMBERS)
          end
          describe_waiting(RECENT_MEMBERS)
          [*packed(chunks), Channel.numbers(subjects), @table.girb_append(Channel.numbers(@rows)), @texts]
        ensure
          @references.girb_clear
          @waiting = @rows = @table = @texts = nil
        end

        private

        def begin_table
          @waiting = []
          @rows = []
          @table = "".girb_b
          @texts = "".girb_b
          @pictures = 0
        end

        def packed(chunks)
          pieces = []
          bytes = "".girb_b
          chunks.girb_each do |position, entries|
            pieces << position << entries.size
            entries.girb_pack("q<*", buffer: bytes)
            entries.girb_clear
          end
          [Channel.numbers(pieces), bytes]
        end

        def replace_values(entries)
          index = entries.size + 1
          while (index -= 2) > 0
            value = entries[index]
            entries[index] =
              entries[index - 1] == Mark::PICTURE ? add_picture(value) : value.girb_inline || reference(value)
          end
        end

        def reference(value)
          @references.girb_fetch(value, nil) || value.girb_inline || begin
            @waiting << value
            @references.girb_store(value, @references.girb_size * 2)
          end
        end

        def describe_waiting(members)
          depth = 0
          while @waiting.size > 0
            limit = (depth += 1) > DEPTH ? 0 : members
            @waiting.girb_slice!(0, @waiting.size).girb_each { |object| describe(object, @budget < 0 ? 0 : limit) }
            members = OLDER_MEMBERS
          end
          @rows.girb_pack("q<*", buffer: @table)
          @rows.girb_clear
        end

        def describe(object, members)
          shape = object.girb_shape
          text = Texts.of(object, shape)
          text = nil unless text.girb_is_a?(String)
          shape = Shapes::PRINTED if text && shape == Shapes::OBJECT
          identity = shape <= Shapes::SYMBOL ? 0 : object.girb___id__
          @rows << OBJECT_ROW << shape << identity << reference(object.girb_class)
          add_text(text&.girb_byteslice(0, TEXT_BYTES))
          add_last_picture(object, shape, members) if identity > 0
        end

        def add_last_picture(object, shape, members)
          picture = object.girb_picture(shape == Shapes::STRING ? OLDER_MEMBERS : members)
          picture ||= Shapes.of_variables(object) if members > 0 && (shape == Shapes::OBJECT || shape == Shapes::MODULE)
          return unless picture

          @budget -= picture[2].size unless shape == Shapes::STRING
          add_row(LAST_PICTURE_ROW, picture)
        end

        # Returns its place among the pictures of the table.
        def add_picture(picture)
          add_row(PICTURE_ROW, picture)
          (@pictures += 1) - 1
        end

        def add_row(kind, picture)
          object, size, contents = picture
          @rows << kind << reference(object) << size
          if contents.girb_is_a?(String)
            add_text(contents)
            @rows << 0
          else
            @rows << NO_TEXT << 0 << contents.size
            contents.girb_each { |member| @rows << (member.girb_inline || reference(member)) }
          end
        end

        def add_text(text)
          return @rows << NO_TEXT << 0 unless text

          @rows << reference(text.girb_encoding) << text.girb_bytesize
          @texts.girb_append(text.girb_b)
        end
      end
    end
  end
end
