# frozen_string_literal: true

require_relative "pinned"

module Girb
  module Recorder
    # Observes a library's method from the moment its file loads. Unlike a wrapper, this adds no line
    # to a backtrace.
    module Watch
      using Pinned

      @wanted = Hash.new { |wanted, file| wanted[file] = [] }
      @points = []

      class << self
        def method_in(file, name, event, &observer)
          @wanted[file] << [name, event, observer]
        end

        # The first one of the method that is observed.
        def argument(point) = point.girb_binding.girb_local_variable_get(point.girb_parameters[0][1])

        def loaded(bytecode)
          path = bytecode.girb_path.girb_b
          @wanted.girb_each_pair do |file, watches|
            next unless path.girb_end_with?(file)

            watches.girb_each do |name, event, observer|
              each_named(bytecode, name) { |method| observe(method, event, &observer) }
            end
          end
        end

        private

        def observe(target, event)
          # A library that has changed is left unobserved.
          point = TracePoint.girb_new(event) { |trace| Recorder.sheltered { yield trace } }
          point.girb_enable(target:)
          @points << point
        end

        def each_named(bytecode, name, &block)
          bytecode.girb_each_child do |child|
            child.girb_label.girb_eql?(name) ? yield(child) : each_named(child, name, &block)
          end
        end
      end
    end
  end
end
