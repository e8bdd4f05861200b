# frozen_string_literal: true

module Girb
  module Debugger
    # The instruction sequences of one file: its top level, and its classes, methods and blocks.
    class CompiledFile
      class << self
        def family_of(code) = [code, *inside(code)]

        def inside(code) = [].tap { |found| code.each_child { found.concat(family_of(_1)) } }

        # A hook covers the blocks inside its target too, so only the outermost code is a target.
        def outermost(codes) = codes - codes.flat_map { inside(_1) }

        def block?(code) = code.trace_points.any? { _1.last == :b_call }
      end

      def initialize(codes)
        @codes = codes
      end

      def with_event(line, event) = @codes.select { _1.trace_points.include?([line, event]) }

      def outermost_with_event(line, event) = CompiledFile.outermost(with_event(line, event))

      # Ruby reports some statements of several lines at a later one.
      def first_line_with_code(line)
        @codes.flat_map(&:trace_points).filter_map { |at, event| at if event == :line && at >= line }.min
      end

      # `code` and all that holds it, from the inside out.
      def around(code)
        families = @codes.map { CompiledFile.family_of(_1) }.select { _1.include?(code) }
        families.sort_by(&:size).map(&:first)
      end
    end
  end
end
