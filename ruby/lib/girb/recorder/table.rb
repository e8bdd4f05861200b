# frozen_string_literal: true

require_relative "entries"
require_relative "facts"
require_relative "pinned"
require_relative "shapes"
require_relative "texts"

module Girb
  module Recorder
    # The objects and pictures of the batch that is being packed. A value becomes a reference: odd for a small
    # integer, and otherwise twice its place here. `crates/tape` has a faster twin of each public method.
    module Table
      using Pinned

      OBJECT_ROW, PICTURE_ROW, LAST_PICTURE_ROW, FACT_ROW = *0..3
      NO_TEXT = 1
      TEXT_BYTES = 4000
      OLDER_MEMBERS = 32
      DEPTH = 3

      REFERENCES = {}.compare_by_identity
      # Those that have a reference and no row yet.
      WAITING = [] # rubocop:disable Style/MutableConstant
      # Those that a library may know more of.
      OBJECTS = [] # rubocop:disable Style/MutableConstant

      class << self
        # The last pictures may have `budget` members in all.
        def start(budget)
          @budget = budget
          @rows = []
          @table = "".girb_b
          @texts = "".girb_b
          @pictures = 0
        end

        def reference(value)
          Shapes.inline(value) || REFERENCES.girb_fetch(value, nil) || begin
            WAITING << value
            REFERENCES.girb_store(value, REFERENCES.girb_size * 2)
          end
        end

        def replace_values(entries, start, finish)
          index = finish + 1
          while (index -= 2) > start
            key = entries[index - 1]
            value = key == Mark::FACT ? Facts.read(entries[index]) : entries[index]
            entries[index] = key == Mark::PICTURE ? add_picture(value) : reference(value)
          end
        end

        def add_fact(fact) = @rows << FACT_ROW << reference(fact)

        def describe_waiting(members)
          depth = 0
          while WAITING.size > 0
            limit = (depth += 1) > DEPTH ? 0 : members
            WAITING.girb_slice!(0, WAITING.size).girb_each { |object| describe(object, @budget < 0 ? 0 : limit) }
            members = OLDER_MEMBERS
          end
          pack(@rows, @table)
          @rows.girb_clear
        end

        def pack(numbers, bytes) = numbers.girb_pack("q<*", buffer: bytes)

        # Returns the rows that have been described, and their texts.
        def finish
          [@table, @texts]
        ensure
          @table = @texts = nil
        end

        private

        def describe(object, members)
          shape = Shapes.of(object)
          text = Texts.of(object, shape)
          text = nil unless Shapes.of(text) == Shapes::STRING
          shape = Shapes::PRINTED if text && shape == Shapes::OBJECT
          identity = shape <= Shapes::SYMBOL ? 0 : Shapes.identity(object)
          @rows << OBJECT_ROW << shape << identity << reference(Shapes.class_of(object))
          add_text(text&.girb_byteslice(0, TEXT_BYTES))
          OBJECTS << object if shape >= Shapes::ERROR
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
            contents.girb_each { |member| @rows << reference(member) }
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
