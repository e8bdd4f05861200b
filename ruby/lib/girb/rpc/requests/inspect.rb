# frozen_string_literal: true

module Girb
  module Probe
    # A closer look at one value.
    module Inspection
      MAX_INSTANCE_VARIABLES = 60
      # The classes whose size is known without running the user's code or a query.
      SIZED = [Array, Hash, Struct].freeze

      Probe.handle("inspect") do |params, scope|
        Evaluation.call(params, scope) { |value, describer| call(value, describer, params[:code]) }
      end

      class << self
        def call(value, describer, name)
          fields = OnRails::Descriptions.own_variables(value).first(MAX_INSTANCE_VARIABLES)
          { **describer.describe(value, 2000, name),
            ancestors: Reflection.ancestor_names(value).drop(1).take_while { _1 != "Object" }.first(12),
            instance_variables: describer.variables(fields, 400),
            details: { frozen: Reflection.kernel(value, :frozen?), **details_of(value, describer) } }
        end

        private

        def details_of(value, describer)
          return describer.record_details(value) if OnRails::Descriptions.record?(value)

          case value
          when String then string_details(String.new(value))
          when *SIZED then { size: SIZED.find { _1 === value }.instance_method(:size).bind_call(value) }
          when Class then { superclass: value.superclass && Reflection.name_of(value.superclass) }
          else Reflection.ancestor_names(value).include?("Set") ? { size: value.size } : {}
          end
        end

        def string_details(string)
          { size: string.size, bytes: string.bytesize, encoding: string.encoding.to_s,
            valid_encoding: string.valid_encoding? }
        end
      end
    end
  end
end
