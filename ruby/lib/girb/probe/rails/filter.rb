# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Applies `filter_parameters` and `filter_attributes`. The core is told of each string that is
      # hidden here, and then hides it wherever else it appears.
      module Filter
        MASK = "[FILTERED]"
        # A column that is compared with a literal, or with a list of them.
        COMPARISON = /(?<start>(?<column>\w+)["`]?\s*(?:[!<>]?=|<>|(?:NOT\s+)?(?:I?LIKE|IN))\s*)
                      (?<value>(?<literal>'(?:[^']|'')*'|\d[\d.]*)|\(\g<literal>(?:,\s*\g<literal>)*\))/xi

        @filters = {}

        class << self
          # The value, or the mask. A blank value stays, since it is often the bug and is no secret.
          def value(name, value, model = nil)
            return value if NilClass === value || "".eql?(value)

            sample = String === value ? value : "value"
            return value if filter_for(model).filter_param(name.to_s, sample) == sample

            remember(value)
            MASK
          end

          def parameters(parameters)
            filter_for(nil).filter(parameters).tap { remember_differences(parameters, _1) }
          end

          def sql(sql)
            Text.utf8(sql).gsub(COMPARISON) do |comparison|
              start, column, literal = Regexp.last_match.values_at(:start, :column, :value)
              value(column, literal.delete("'"), any_model).equal?(MASK) ? "#{start}#{MASK}" : comparison
            end
          end

          # Stands for all loaded models, for a column whose model is not known.
          def any_model = :any

          private

          def filter_for(model)
            patterns = OnRails.application.config.filter_parameters | attribute_patterns(model)
            @filters[patterns] ||= ::ActiveSupport::ParameterFilter.new(patterns, mask: MASK)
          end

          def attribute_patterns(model)
            return model ? model.filter_attributes.to_a : [] unless model == any_model

            base = OnRails.loaded(:ActiveRecord, :Base)
            base ? [base, *base.descendants].flat_map(&:filter_attributes).uniq : []
          end

          def remember(value)
            case value
            when String then Describer.note_named_string("secret", value)
            when Array then value.first(100).each { remember(_1) }
            when Hash then remember(value.values)
            end
          end

          def remember_differences(original, filtered)
            return if original == filtered

            case filtered
            when Hash then filtered.each { |key, value| remember_differences(original[key], value) }
            when Array then original.zip(filtered) { |before, after| remember_differences(before, after) }
            else remember(original)
            end
          end
        end
      end
    end
  end
end
