# frozen_string_literal: true

module Girb
  module Recorder
    # Observes a library's method from the moment its file loads. Unlike a wrapper, this adds no line
    # to a backtrace.
    module Watch
      @wanted = Hash.new { |wanted, file| wanted[file] = [] }
      @points = []

      class << self
        def method_in(file, name, event, &observer)
          @wanted[file] << [name, event, observer]
        end

        def loaded(bytecode)
          path = bytecode.path
          @wanted.each do |file, watches|
            next unless path.end_with?(file)

            watches.each do |name, event, observer|
              each_named(bytecode, name) { |method| observe(method, event, &observer) }
            end
          end
        end

        private

        def observe(target, event)
          point = TracePoint.new(event) do |trace|
            yield trace
          rescue StandardError
            # A library that has changed is left unobserved; the program must go on.
            nil
          end
          point.enable(target:)
          @points << point
        end

        def each_named(bytecode, name, &block)
          bytecode.each_child { |child| child.label == name ? yield(child) : each_named(child, name, &block) }
        end
      end
    end
  end
end
