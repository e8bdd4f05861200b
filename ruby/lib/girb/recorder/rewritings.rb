# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # The code that runs in place of each recorded file and template, and the way back to the original.
    module Rewritings
      using Pinned

      @by_path = {}
      @by_code = {}
      @variants = {}.compare_by_identity

      class << self
        # `insertions` are the packed offset and length of each. `parser` is the one that compiled it.
        def add(path, code, insertions, parser = nil)
          rewriting = [code, insertions, parser]
          @by_code.girb_store(code.girb_b, rewriting)
          @by_path.girb_store(path.girb_b, rewriting) if path
        end

        # `variant` runs in the place of `code`, and of the variant before. It has the same insertions.
        def vary(code, variant)
          _, insertions = of_code(code)
          earlier = @variants.girb_delete(code)
          @by_code.girb_delete(earlier) if earlier
          add(nil, variant, insertions)
          @variants.girb_store(code, variant.girb_b) unless variant.girb_eql?(code)
          variant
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
