# frozen_string_literal: true

module Girb
  # What was typed at the prompt, and what the model evaluated. It is kept here because the core
  # starts only at the first question.
  module History
    MAX_ENTRIES = 1000
    MAX_CODE_BYTES = 20_000

    # `number` counts entries from 1. `file` and `line` are where Ruby believes the code to be.
    Entry = Struct.new(:number, :kind, :code, :file, :line) do
      def covers?(other_file, other_line)
        file == other_file && other_line.between?(line, line + code.b.count("\n"))
      end
    end

    @entries = []

    class << self
      attr_reader :entries

      def add(kind, code, file = nil, line = nil)
        entries << Entry.new(last_number + 1, kind, code.byteslice(0, MAX_CODE_BYTES).scrub.chomp, file, line)
        entries.shift if entries.size > MAX_ENTRIES
      end

      def last_number
        entries.last&.number || 0
      end
    end
  end
end
