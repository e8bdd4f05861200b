# frozen_string_literal: true

module Girb
  module Debugger
    # The method or top level that owns some locals. Making a binding is most of what a hit of `track`
    # costs, and while only one run of their owner can reach the line, one binding reads them at every hit.
    class LocalsOwner
      TOP_LEVELS = ["<main>", "<top (required)>"].freeze
      # Where `InstructionSequence#to_a` lists the local variables.
      LOCALS = 10
      PROC_LOCATION = Proc.instance_method(:source_location)

      # `around` holds the line, from the inside out. Nil if a block owns one of the names.
      def self.of(names, around)
        index = around.index { |code| TOP_LEVELS.include?(code.label) || code.trace_points.any? { _1.last == :call } }
        new(around[index]) if index && around.first(index).none? { _1.to_a[LOCALS].intersect?(names) }
      end

      attr_reader :code

      def initialize(code)
        @code = code
      end

      # A top level runs only once.
      def method? = !TOP_LEVELS.include?(@code.label)

      # Another run of a method could come back through a frame of its own, or a Proc that it made.
      def only_run?
        !method? || (backtraces.sum { |places| places.count { frame?(_1) } } == 1 && procs.none?)
      end

      private

      def backtraces
        fibers = ::ObjectSpace.each_object(Fiber).reject { _1.equal?(Fiber.current) }
        [*Original::Thread.list, *fibers].filter_map(&:backtrace_locations)
      end

      # Labels start with the class from Ruby 3.4, and have a space only inside a block or a `rescue`.
      def frame?(place) = place.path == @code.path && place.base_label == @code.base_label && !place.label.include?(" ")

      def procs
        lines = Range.new(*CompiledFile.family_of(@code).flat_map(&:trace_points).map(&:first).minmax)
        path = @code.path
        ::ObjectSpace.each_object(Proc).select do |candidate|
          file, line = PROC_LOCATION.bind_call(candidate)
          file == path && lines.cover?(line)
        end
      end
    end
  end
end
