# frozen_string_literal: true

require_relative "../facts"
require_relative "../log"
require_relative "../pinned"
require_relative "../watch"
require_relative "declarations"
require_relative "records"

module Girb
  module Recorder
    module RailsFacts
      # What Rails refuses without raising: invalid attributes, and parameters that are not permitted.
      module Validations
        using Pinned

        PURPOSE = "naming validations"
        VALIDATOR = "/active_model/validator.rb"
        PARAMETERS = "/action_controller/metal/strong_parameters.rb"

        # By fiber, the validator that began last and has not ended.
        @running = {}.compare_by_identity

        class << self
          def install
            Watch.method_in(VALIDATOR, "initialize", :call, purpose: PURPOSE) do |point|
              Declarations.note(point.girb_self)
            end
            Watch.method_in(VALIDATOR, "validate", :call, purpose: PURPOSE) { |point| began(point.girb_self) }
            Watch.method_in(VALIDATOR, "validate", :return, purpose: PURPOSE) { ended }
            Watch.method_in("/active_model/errors.rb", "add", :return, purpose: PURPOSE) do |point|
              invalid(point.girb_return_value) if point.girb_return_value
            end
            # From Rails 8, `expect` calls only the second.
            { "permit" => "naming unpermitted parameters", "permit_filters" => nil }.girb_each_pair do |name, purpose|
              Watch.method_in(PARAMETERS, name, :return, purpose:) do |point|
                permitted(point.girb_self, point.girb_return_value) if point.girb_return_value
              end
            end
          end

          private

          def began(validator)
            fiber = Fiber.girb_current
            @running.girb_store(fiber, [validator, @running.girb_fetch(fiber, nil)])
          end

          def ended
            fiber = Fiber.girb_current
            _, outer = @running.girb_delete(fiber)
            @running.girb_store(fiber, outer) if outer
          end

          def invalid(error)
            record, name, type, options = %i[@base @attribute @raw_type @options].girb_map { Facts.needed(error, _1) }
            validator, = @running.girb_fetch(Fiber.girb_current, nil)
            validator = nil unless (Facts.field(validator, :@attributes) || []).girb_any? { _1.girb_equal?(name) }
            value = options.girb_fetch(:value) { Records.attribute(record, name.girb_name) }
            Log.fact do
              limit = options.girb_fetch(:count, nil)
              place = validator && Declarations.of(validator)
              Facts.list(:invalid, record, Facts.table({ name => value }), Facts.text(type), limit, place)
            end
          end

          def permitted(given, kept)
            given, kept = [given, kept].girb_map { |parameters| Facts.needed(parameters, :@parameters) }
            dropped = {}
            given.girb_each_pair { |key, value| dropped.girb_store(key, value) unless kept.girb_key?(key) }
            Log.fact { Facts.list(:unpermitted, Facts.table(dropped)) } if dropped.girb_size > 0
          end
        end
      end
    end
  end
end
