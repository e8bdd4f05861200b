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
        return Text.utf8(@head + @tail) if @size == @head.size + @tail.size

        # The core could not recognise part of a secret, so no word is cut in two.
        head = @head.sub(/\s\K\S{1,200}\z/n, "")
        tail = @tail.sub(/\A\S{1,200}(?=\s)/n, "")
        "#{Text.utf8(head)}\n… #{@size - head.size - tail.size} bytes were not kept …\n#{Text.utf8(tail)}"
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
