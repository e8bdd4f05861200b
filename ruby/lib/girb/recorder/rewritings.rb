# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # The code that runs in place of each recorded file and template, and the way back to the original.
    module Rewritings
      using Pinned

      @by_path = {}
      @by_code = {}

      class << self
        # `insertions` are the packed offset and length of each. `parser` is the one that compiled it.
        def add(path, code, insertions, parser = nil)
          rewriting = [code, insertions, parser]
          @by_code.girb_store(code.girb_b, rewriting)
          @by_path.girb_store(path.girb_b, rewriting) if path
        end

        def of_path(path) = path && @by_path.girb_fetch(path.girb_b, nil)

        def of_code(code) = @by_code.girb_fetch(code.girb_b, nil)

        def original(code, insertions)
          bytes = code.b
          insertions.unpack("L<*").each_slice(2).reverse_each { |offset, length| bytes[offset, length] = "" }
          bytes
        end

        # `line` counts from 1.
        def original_column(code, insertions, line, column)
          start = code.b.each_line.first(line - 1).sum(&:bytesize)
          column - insertions.unpack("L<*").each_slice(2).sum do |offset, length|
            offset < start ? 0 : (start + column - offset).clamp(0, length)
          end
        end
      end
    end
  end
end
