# frozen_string_literal: true

require_relative "pinned"
require_relative "shapes"

module Girb
  module Recorder
    # The text of a value that is known by its text, from Ruby's own code alone.
    module Texts
      using Pinned
      using Shapes

      ENVIRONMENT = ENV
      # The method, written in C, that prints each of these classes. They load after the recorder.
      PRINTERS = { "BigDecimal" => :to_s, "Date" => :iso8601, "DateTime" => :iso8601 }.freeze

      class << self
        def of(value, shape)
          return of_library(value) if shape == Shapes::OBJECT
          return scalar(value) if shape == Shapes::SCALAR
          return value.girb_name if shape == Shapes::SYMBOL
          return name_of(value) if shape == Shapes::MODULE
          return printed(value) if shape == Shapes::PRINTED

          summary(value) if shape == Shapes::ERROR
        rescue StandardError
          # It was allocated, and never initialized.
          nil
        end

        def name_of(type) = type.girb_name || "#<#{type.girb_class.girb_name}>"

        private

        def scalar(value)
          return value.girb_to_s if value.girb_is_a?(Integer) || value.girb_is_a?(Float)
          return "(#{scalar(value.girb_numerator)}/#{scalar(value.girb_denominator)})" if value.girb_is_a?(Rational)
          return "true" if value

          value.girb_equal?(nil) ? "nil" : "false"
        end

        def printed(value)
          return value.girb_name if value.girb_is_a?(Encoding)
          return value.girb_inspect if value.girb_is_a?(Regexp)
          return time(value) if value.girb_is_a?(Time)

          value.girb_is_a?(Range) ? range(value) : value.girb_to_s
        end

        # Ruby's own `%z` calls `round`.
        def time(value)
          minutes = value.girb_utc_offset / 60
          sign, size = minutes < 0 ? ["-", 0 - minutes] : ["+", minutes]
          digits = (10_000 + (size / 60 * 100) + (size % 60)).girb_to_s.girb_byteslice(1, 4)
          "#{value.girb_strftime("%F %T")} #{value.girb_utc? ? "UTC" : "#{sign}#{digits}"}"
        end

        def range(value)
          first, last = [value.girb_begin, value.girb_end].girb_map do |limit|
            return "#<Range>" unless limit.girb_shape == Shapes::SCALAR

            limit ? scalar(limit) : ""
          end
          "#{first}#{value.girb_exclude_end? ? "..." : ".."}#{last}"
        end

        # A NameError builds its message by inspecting the receiver.
        def summary(error)
          return error.girb_to_s unless error.girb_is_a?(NameError)

          name = error.girb_name
          name.girb_is_a?(Symbol) ? name.girb_name : ""
        end

        def of_library(value)
          return "ENV" if ENVIRONMENT.girb_equal?(value)

          type = Shapes.class_of(value)
          name = type.girb_name
          return unless name
          return value.girb_instance_variable_get(:@path) if name.girb_eql?("Pathname")

          printer = PRINTERS.girb_fetch(name, nil)
          method = printer && type.girb_instance_method(printer)
          return unless method

          method.girb_bind_call(value) unless method.girb_source_location
        end
      end
    end
  end
end
