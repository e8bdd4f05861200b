# frozen_string_literal: true

require_relative "channel"
require_relative "pinned"

module Girb
  module Recorder
    # Observes a library's method from the moment its file loads. Unlike a wrapper, this adds no line
    # to a backtrace.
    module Watch
      using Pinned

      @wanted = Hash.new { |wanted, file| wanted[file] = [] }
      @points = []
      @told = {}

      class << self
        # If the file lacks the method, the report says that `purpose` is turned off.
        def method_in(file, name, event, purpose: nil, &observer)
          @wanted[file] << [name, event, purpose, observer]
        end

        def argument(point, index = 0) = point.girb_binding.girb_local_variable_get(point.girb_parameters[index][1])

        def loaded(bytecode)
          path = bytecode.girb_path.girb_b
          @wanted.girb_each_pair do |file, watches|
            next unless path.girb_end_with?(file)

            watches.girb_each do |name, event, purpose, observer|
              known = @points.size
              each_named(bytecode, name) { |method| observe(method, event, file, purpose, &observer) }
              turned_off(file, name, purpose) if purpose && @points.size == known
            end
          end
        end

        def turned_off(file, missing, purpose)
          missing = missing.girb_name if missing.girb_is_a?(Symbol)
          @told.girb_fetch(purpose) { @told.girb_store(purpose, Channel.tell("unhooked", file, missing, purpose)) }
          nil
        end

        private

        # A library that has changed is left unobserved.
        def observe(target, event, file, purpose)
          point = TracePoint.girb_new(event) do |trace|
            Recorder.sheltered do
              yield trace
            rescue NameError => e
              point.girb_disable if purpose
              turned_off(file, e.girb_name, purpose) if purpose
            end
          end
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
