# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The declarations that Active Record makes methods from. The core finds them in the model's files.
      module GeneratedMethods
        SCOPE = %r{/active_record/scoping/named\.rb\z}
        ENUM = %r{/active_(?:record|model)/(?:enum|scoping/named|attribute_methods(?:/\w+)?)\.rb\z}
        ASSOCIATION = %r{/active_record/(?:associations/builder/\w+|associations)\.rb\z}
        NESTED = %r{/active_record/nested_attributes\.rb\z}
        # What an association's methods add to its name.
        AFFIXES = /\A(?:build|create|reload|reset)_|(?:_previously)?_changed\?\z|_ids=?\z|[=!]\z/

        class << self
          # A relation passes scopes and class methods on to its model.
          def holder(value, name)
            relation = OnRails.loaded(:ActiveRecord, :Relation)
            return value unless relation && relation === value

            relation.method_defined?(name) || ::ActiveRecord::Base.respond_to?(name) ? value : value.klass
          end

          def declaration(method, value)
            base = OnRails.loaded(:ActiveRecord, :Base)
            model = Class === value ? value : Reflection.class_of(value)
            return unless base && model < base

            by = candidates(model, method.name.to_s, method.source_location&.first.to_s)
            { by: by, files: Model.files(model).map { Paths.absolute(_1) } } unless by.empty?
          end

          private

          def candidates(model, name, file)
            [*([["scope", name]] if SCOPE.match?(file)),
             *([["accepts_nested_attributes_for", name.delete_suffix("_attributes=")]] if NESTED.match?(file)),
             *(associations(model, name) if ASSOCIATION.match?(file)),
             *(enums(model, name.sub(/[?!=]\z/, ""), file) if ENUM.match?(file))]
          end

          def associations(model, name)
            stem = name.gsub(AFFIXES, "")
            names = [name.delete_suffix("="), name.include?("_ids") ? stem.pluralize : stem]
            found = names.filter_map { model.reflect_on_association(_1) }.first
            found ? [[found.macro.to_s, found.name.to_s]] : []
          end

          # A column's reader is an enum's only by that enum's name.
          def enums(model, name, file)
            has_values = file.end_with?("enum.rb", "named.rb")
            model.defined_enums.filter_map do |enum, values|
              is_value = has_values && values.keys.any? { "_#{name}_".include?("_#{_1.gsub(/\W+/, "_")}_") }
              ["enum", enum] if is_value || [enum, enum.pluralize].include?(name)
            end
          end
        end
      end
    end
  end
end
