# frozen_string_literal: true

require_relative "channel"
require_relative "entries"
require_relative "facts"
require_relative "pinned"
require_relative "shapes"
require_relative "texts"

module Girb
  module Recorder
    # Packs chunks for the core, as `crates/trace/src/batch.rs` describes. A value becomes a reference:
    # odd for a small integer, and otherwise twice its place among the objects of the table.
    module Batch
      using Pinned

      OBJECT_ROW, PICTURE_ROW, LAST_PICTURE_ROW, FACT_ROW = *0..3
      NO_TEXT = 1
      TEXT_BYTES = 4000
      # The values nearest to the failure are described in the most depth.
      STRETCH_ENTRIES = 384
      RECENT_STRETCHES = 10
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
          add_entries(chunks[index][1]) while (index -= 1) >= 0
          describe_waiting(RECENT_MEMBERS)
          add_standing_facts(budget == FAILURE_BUDGET)
          [*packed(chunks), Channel.numbers(subjects), @table.girb_append(Channel.numbers(@rows)), @texts]
        ensure
          @references.girb_clear
          Facts::WHOLE.girb_clear
          @objects = @waiting = @rows = @table = @texts = nil
        end

        private

        def begin_table
          @waiting = []
          @objects = []
          @rows = []
          @table = "".girb_b
          @texts = "".girb_b
          @pictures = @stretches = 0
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

        # From the end, as the budget may not last.
        def add_entries(entries)
          finish = entries.size
          while finish > 0
            start = finish < 2 * STRETCH_ENTRIES ? 0 : finish - STRETCH_ENTRIES
            replace_values(entries, start, finish)
            describe_waiting((@stretches += 1) > RECENT_STRETCHES ? OLDER_MEMBERS : RECENT_MEMBERS)
            finish = start
          end
        end

        def replace_values(entries, start, finish)
          index = finish + 1
          while (index -= 2) > start
            key = entries[index - 1]
            value = key == Mark::FACT ? Facts.read(entries[index]) : entries[index]
            entries[index] = key == Mark::PICTURE ? add_picture(value) : Shapes.inline(value) || reference(value)
          end
        end

        def add_standing_facts(is_failure)
          Facts::SOURCES.girb_each do |source|
            Facts.read(source, @objects, is_failure)&.girb_each { |fact| @rows << FACT_ROW << reference(fact) }
          end
          describe_waiting(0)
        end

        def reference(value)
          @references.girb_fetch(value, nil) || Shapes.inline(value) || begin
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
          shape = Shapes.of(object)
          text = Texts.of(object, shape)
          text = nil unless Shapes.of(text) == Shapes::STRING
          shape = Shapes::PRINTED if text && shape == Shapes::OBJECT
          identity = shape <= Shapes::SYMBOL ? 0 : Shapes.identity(object)
          @rows << OBJECT_ROW << shape << identity << reference(Shapes.class_of(object))
          add_text(text&.girb_byteslice(0, TEXT_BYTES))
          @objects << object if shape >= Shapes::ERROR
          add_last_picture(object, shape, members) if identity > 0
        end

        def add_last_picture(object, shape, members)
          return add_row(LAST_PICTURE_ROW, Shapes.picture(object, Facts::MEMBERS)) if Facts::WHOLE.girb_delete(object)

          picture = Shapes.picture(object, shape == Shapes::STRING ? OLDER_MEMBERS : members)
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
          if Shapes.of(contents) == Shapes::STRING
            add_text(contents)
            @rows << 0
          else
            @rows << NO_TEXT << 0 << contents.size
            contents.girb_each { |member| @rows << (Shapes.inline(member) || reference(member)) }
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
