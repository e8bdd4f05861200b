# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Applies `filter_parameters` and `filter_attributes`, as they are for the models loaded so far.
      # The core is told of each string that is hidden here, and then hides it wherever else it appears.
      class Filter
        MASK = "[FILTERED]"
        # Rails filters `sort_key` too, and hiding its value "created_at" everywhere would garble the code.
        WORDS = /\A[a-z_]+\z/in

        def initialize
          @filters = {}
        end

        # The value, or the mask. A blank value stays, since it is often the bug and is no secret.
        def attribute(name, value, model = nil)
          return value if NilClass === value || "".eql?(value)

          sample = String === value ? value : "value"
          return value if filter_for(model ? [model] : models).filter_param(name.to_s, sample) == sample

          FilterReport.store.note(value)
          MASK
        end

        # For a value that has left its record, and goes by the name that holds it.
        def hides?(name, value)
          @columns ||= models.flat_map { _1.instance_variable_get(:@columns_hash)&.keys || [] }.tally
          @columns.key?(name) && attribute(name, value).equal?(MASK)
        end

        def parameters(parameters)
          filter_for([]).filter(parameters).tap { remember_differences(nil, parameters, _1) }
        end

        private

        def models
          @models ||= OnRails.loaded(:ActiveRecord, :Base)&.descendants || []
        end

        def filter_for(models)
          @filters[models] ||= begin
            patterns = OnRails.application.config.filter_parameters |
                       models.flat_map { FilteredColumns.patterns_of(_1) }
            ::ActiveSupport::ParameterFilter.new(patterns, mask: MASK)
          end
        end

        def remember(name, value)
          case value
          when String then Describer.note_named_string(value.b.match?(WORDS) ? name : "secret", value)
          when Array then value.first(100).each { remember(name, _1) }
          when Hash then remember(name, value.values)
          end
        end

        def remember_differences(name, original, filtered)
          return if original == filtered

          case filtered
          when Hash then filtered.each { |key, value| remember_differences(key, original[key], value) }
          when Array then original.zip(filtered) { |before, after| remember_differences(name, before, after) }
          else remember(name, original)
          end
        end
      end
    end
  end
end
