# frozen_string_literal: true

module Girb
  module Debugger
    # The instruction sequences of one file: its top level, and its classes, methods and blocks.
    class CompiledFile
      TOP_LEVELS = ["<main>", "<top (required)>"].freeze
      # Where `InstructionSequence#to_a` lists the local variables.
      LOCALS = 10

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

      # Whether these locals, which `code` can see, all belong to the file's top level. That runs only once.
      def top_level_locals?(code, names)
        around = @codes.select { CompiledFile.family_of(_1).include?(code) }
        top, = CompiledFile.outermost(around)
        TOP_LEVELS.include?(top.label) && (around - [top]).none? { _1.to_a[LOCALS].intersect?(names) }
      end
    end
  end
end
