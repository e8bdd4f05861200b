# frozen_string_literal: true

module Girb
  module Probe
    # The start and the end of an output of any length.
    class KeptOutput
      # Of a longer output, this much is kept at each end.
      KEPT_BYTES = 32_000

      def initialize
        clear
      end

      def <<(text)
        bytes = text.b
        @size += bytes.size
        @head << bytes.slice!(0, KEPT_BYTES - @head.size)
        @tail << bytes
        @tail = @tail.byteslice(-KEPT_BYTES, KEPT_BYTES) if @tail.size > KEPT_BYTES
        self
      end

      # Returns the text, and starts afresh.
      def take
        dropped = @size - @head.size - @tail.size
        return Text.utf8(@head + @tail) if dropped.zero?

        "#{Text.utf8(@head)}\n… #{dropped} bytes were not kept …\n#{Text.utf8(@tail)}"
      ensure
        clear
      end

      private

      def clear
        @head = "".b
        @tail = "".b
        @size = 0
      end
    end
  end
end
