# frozen_string_literal: true

require_relative "channel"
require_relative "endings"
require_relative "facts"
require_relative "handover"
require_relative "log"
require_relative "pinned"
require_relative "ractors"
require_relative "shapes"
require_relative "tape"
require_relative "texts"
require_relative "window"

module Girb
  module Recorder
    # For `--output`: hands the recording over as soon as the quoted text is written, or is in a string.
    module Quotation
      using Pinned

      WRITES = 3
      # How much of the text on either side goes with it.
      CONTEXT = 200
      # A text that comes in pieces is found if the last of them adds to no more than this.
      REACH = 1000
      # So much of the start and of the end of all output is searched for the nearest text.
      KEPT = 256 * 1024
      # Of a longer string, only what has been added since is searched again.
      LONG = 4000

      # Goes in front of IO's own method, which `puts`, `printf`, `<<` and loggers all call.
      module Writes
        def write(*texts)
          Quotation.written(texts) if Ractors.main?
          super
        end
      end

      @writes = 0
      @head = "".b
      @tail = "".b
      @pending = "".b
      @searched = {}

      class << self
        # `source` is a regular expression for bytes.
        def install(source)
          @pattern = Regexp.new(source, Regexp::NOENCODING)
          IO.prepend(Writes)
          Window::WATCHERS << proc { |chunk| search(Tape.open(chunk[1])) unless @is_made || @writes > 0 }
          Endings::LAST_WORDS << proc { Channel.tell("unquoted", @head, @tail) if @writes == 0 }
        end

        def written(texts)
          return if @writes >= WRITES

          Recorder.sheltered do
            start = @pending.girb_bytesize
            texts.girb_each { |text| add(bytes_of(text)) }
            parts = split(@pending, start > REACH ? start - REACH : 0)
            next trim(@pending, REACH + CONTEXT) unless parts

            @writes += 1
            @pending = "".girb_b
            report(nil, parts)
          end
        end

        private

        # Of any other object, only its own `to_s` could tell.
        def bytes_of(value)
          shape = Shapes.of(value)
          return value.girb_b if shape == Shapes::STRING

          ((value && shape < Shapes::STRING && Texts.of(value, shape)) || "").girb_b
        end

        def add(bytes)
          @pending.girb_append(bytes)
          (@head.girb_bytesize < KEPT ? @head : @tail).girb_append(bytes.girb_byteslice(0, KEPT))
          trim(@tail, KEPT)
        end

        def trim(bytes, size)
          excess = bytes.girb_bytesize - size
          bytes.girb_replace(bytes.girb_byteslice(excess, size)) if excess > size
        end

        # A text that is rendered, or given to `File.write`, passes no `write`.
        def search(entries)
          index = -1
          until @is_made || @writes > 0 || (index += 2) >= entries.size
            value = entries[index]
            parts = Shapes.of(value) == Shapes::STRING && split(value.girb_b, unsearched(value))
            report(@is_made = value, parts) if parts
          end
        end

        def unsearched(text)
          size = text.girb_bytesize
          return 0 if size < LONG

          known = @searched.girb_fetch(text.girb___id__, 0)
          @searched.girb_store(text.girb___id__, size)
          known > REACH && known <= size ? known - REACH : 0
        end

        # What comes before the quoted text, that text, and what follows.
        def split(bytes, from)
          first, last = @pattern.girb_match(bytes, from)&.girb_offset(0)
          return unless first

          start = first > CONTEXT ? first - CONTEXT : 0
          [start...first, first...last, last...(last + CONTEXT)].girb_map { |range| bytes.girb_byteslice(range) }
        end

        def report(string, parts)
          parts.girb_each { |part| part.girb_force_encoding(Encoding::UTF_8) }
          Log.fact { Facts.list(:quoted, string, *parts.girb_map { |part| Facts.text(part) }) }
          Handover.deliver("quoted", [true], [])
        end
      end
    end
  end
end
