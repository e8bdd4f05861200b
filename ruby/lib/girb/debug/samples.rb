# frozen_string_literal: true

module Girb
  module Debugger
    # The rows that `track` records, in bounded memory: the first, the latest, and those where a class changed.
    # A hit only appends to `batch`. The rest is done for many rows at once, mostly by Ruby's C code.
    class Samples
      LATEST = 100_000
      FIRST = 10
      BATCH_VALUES = 2048
      MAX_CHANGES = 20
      MAX_LOOP_ENDS = 1000
      VALUE_BYTES = 120
      MAX_INTEGER_BITS = 256
      # JSON needs no escape for it, and `inspect` never leaves it bare.
      SEPARATOR = "\x7f"
      # Their values cannot change, so they are kept as they are, which is many times faster.
      IMMEDIATE = [Integer, Float, NilClass, Symbol, TrueClass, FalseClass].freeze

      # An expression's error, in place of its value.
      Raised = Struct.new(:error)
      # Any other value, as it looked.
      Text = Struct.new(:text, :original_class) { alias_method :inspect, :text }

      # The values of the newest rows, one after another.
      attr_reader :batch

      def initialize(expressions)
        @expressions = expressions
        @width = expressions.size
        @describer = Probe::Describer.new(total_seconds: 5)
        @batch = []
        @latest = []
        @first = []
        @changes = []
        @loop_ends = []
        @count = @cursor = @change_count = @errors_read = 0
      end

      def evaluate(code, binding) = Probe::Evaluation.in_frame(code, binding)

      def text_for(value, column)
        Text.new(describe(value, column).tr(SEPARATOR, " "), Probe::Reflection.class_of(value))
      end

      def absorb_batch
        values = @batch.slice!(0..)
        return if values.empty?

        if unremarkable?(values)
          @count += values.size / @width
        else
          values = values.each_slice(@width).flat_map { examine(_1) }
        end
        keep(values)
      end

      def mark_loop_end
        absorb_batch
        @loop_ends.shift if (@loop_ends << @count).size > MAX_LOOP_ENDS
      end

      def to_h
        absorb_batch
        { expressions: @expressions, count: @count, first: @first, changes: @changes, change_count: @change_count,
          loop_ends: @loop_ends, latest: joined(@latest.rotate(@cursor)) }
      end

      private

      # `@latest` is a ring that is written in place, so a long run leaves no large garbage.
      def keep(values)
        until values.empty?
          part = values.shift((LATEST * @width) - @cursor)
          @latest[@cursor, part.size] = part
          @cursor = (@cursor + part.size) % (LATEST * @width)
        end
      end

      def unremarkable?(values)
        kind = @kinds&.first
        return false unless @count >= FIRST && @kinds.uniq.one?
        return values.all?(kind) unless kind == Integer

        integers?(values) && values.minmax.all? { _1.bit_length < MAX_INTEGER_BITS }
      end

      # Ten times as fast as asking each value. Only Ruby's own classes and ours are among them.
      def integers?(values)
        Integer === values.sum
      rescue TypeError
        false
      end

      def examine(row)
        @count += 1
        row = row.map { Integer === _1 && _1.bit_length >= MAX_INTEGER_BITS ? text_for(_1, 0) : _1 }
        kinds = row.map { kind_of(_1) }
        changed = !@kinds.nil? && kinds != @kinds
        @kinds = kinds
        @change_count += 1 if changed
        @first << numbered(row) if @count <= FIRST
        @changes << numbered(row) if changed && @changes.size < MAX_CHANGES
        row
      end

      # True and false are one kind of value.
      def kind_of(value)
        return value.original_class if Text === value

        value == false ? TrueClass : value.class
      end

      def numbered(row) = { number: @count, values: row.map(&:inspect) }

      # Formatting integers all at once makes no string for each.
      def joined(values)
        return values.map(&:inspect).join(SEPARATOR) unless integers?(values)

        (("%d#{SEPARATOR}" * values.size) % values).chomp(SEPARATOR)
      end

      def describe(value, column)
        return "(raised #{error_text(value.error)})" if Raised === value
        return Probe::Text.bounded(value.inspect, VALUE_BYTES) if plain_number?(value)

        @describer.text(value, VALUE_BYTES, @expressions[column])
      rescue StandardError => e
        "(inspect raised #{e.class})"
      end

      # These are safe without the deadline that other `inspect` methods get.
      def plain_number?(value)
        Numeric === value && %w[Rational Complex BigDecimal].include?(Probe::Reflection.class_name(value))
      end

      # Reading a message is slow, so only the first few are read.
      def error_text(error)
        return Probe::Reflection.class_name(error) if (@errors_read += 1) > FIRST

        Probe::Text.bounded(Probe::Errors.summary(error), VALUE_BYTES)
      end
    end
  end
end
