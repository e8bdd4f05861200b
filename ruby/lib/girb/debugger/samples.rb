# frozen_string_literal: true

module Girb
  module Debugger
    # The rows that `track` records, in bounded memory: the first, the latest, and those where a class changed.
    class Samples
      LATEST = 100_000
      FIRST = 10
      MAX_CHANGES = 20
      MAX_LOOP_ENDS = 1000
      VALUE_BYTES = 120
      MAX_INTEGER_BITS = 256
      # JSON needs no escape for it, and `inspect` never leaves it bare.
      SEPARATOR = "\x7f"

      # An expression's error, in place of its value.
      Raised = Struct.new(:error)
      # A value that could change later, as it looked.
      Text = Struct.new(:text) { alias_method :inspect, :text }

      # Matches true and false, which are one kind of value.
      module Boolean
        def self.===(value) = true.equal?(value) || false.equal?(value)
      end

      # Their values cannot change, so they are kept as they are, which is many times faster.
      IMMEDIATE = [Integer, Float, NilClass, Symbol, Boolean].freeze

      def initialize(expressions)
        @expressions = expressions
        @width = expressions.size
        @describer = Probe::Describer.new(total_seconds: 5)
        @classes = []
        # For each column, the class of its last value if that was immediate, and otherwise one that matches nothing.
        @immediates = Array.new(@width, Text)
        @ring = []
        @first = []
        @changes = []
        @loop_ends = []
        @count = @change_count = 0
      end

      # This runs for every hit, so it avoids blocks.
      def add(row)
        column = 0
        changed = false
        while column < @width
          value = row[column]
          kind = @immediates[column]
          usual = kind == Integer ? Integer === value && value.bit_length < MAX_INTEGER_BITS : kind === value
          changed |= take_in(row, column) unless usual
          column += 1
        end
        number = @count += 1
        @ring[(number - 1) % LATEST * @width, @width] = row
        note(row, number, changed) if changed || number <= FIRST
      end

      def mark_loop_end
        @loop_ends.shift if (@loop_ends << @count).size > MAX_LOOP_ENDS
      end

      def to_h
        latest = @count > LATEST ? @ring.rotate(@count % LATEST * @width) : @ring
        { expressions: @expressions, count: @count, first: @first, changes: @changes, change_count: @change_count,
          loop_ends: @loop_ends, latest: latest.map(&:inspect).join(SEPARATOR) }
      end

      private

      # Makes a value safe to keep, and returns whether its class differs from the one before.
      def take_in(row, column)
        value = row[column]
        immediate = IMMEDIATE.find { _1 === value }
        klass = immediate || Probe::Reflection.class_of(value)
        @immediates[column] = immediate || Text
        small = immediate && !(Integer === value && value.bit_length >= MAX_INTEGER_BITS)
        row[column] = Text.new(text_of(value, column).tr(SEPARATOR, " ")) unless small
        previous = @classes[column]
        @classes[column] = klass
        !previous.nil? && !previous.equal?(klass)
      end

      def text_of(value, column)
        return "(raised #{error_text(value.error)})" if Raised === value
        # BigDecimal and its like are safe without the deadline that other `inspect` methods get.
        return Probe::Text.bounded(value.inspect, VALUE_BYTES) if Numeric === value && !(Integer === value)

        @describer.text(value, VALUE_BYTES, @expressions[column])
      rescue StandardError => e
        "(inspect raised #{e.class})"
      end

      # Reading a message is slow, so only the first few are read.
      def error_text(error)
        @errors_read = (@errors_read || 0) + 1
        return Probe::Reflection.class_name(error) if @errors_read > FIRST

        Probe::Text.bounded(Probe::Errors.summary(error), VALUE_BYTES)
      end

      def note(row, number, changed)
        @change_count += 1 if changed
        sample = -> { { number: number, values: row.map(&:inspect) } }
        @first << sample.call if number <= FIRST
        @changes << sample.call if changed && @changes.size < MAX_CHANGES
      end
    end
  end
end
