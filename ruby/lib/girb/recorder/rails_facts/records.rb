# frozen_string_literal: true

require_relative "../facts"
require_relative "../log"
require_relative "../pinned"
require_relative "../watch"
require_relative "declarations"

module Girb
  module Recorder
    module RailsFacts
      # Which row each Active Record object stands for, and each assignment to its attributes.
      module Records
        using Pinned

        PURPOSE = "following records"
        LIMIT = 5000

        # By the model's name, and then by their own.
        @associations = {}

        class << self
          def install
            %w[write_attribute _write_attribute].girb_each do |name|
              Watch.method_in("/active_record/attribute_methods/write.rb", name, :call, purpose: PURPOSE) do |point|
                assigned(point.girb_self, point.girb_binding)
              end
            end
            Watch.method_in("/active_record/reflection.rb", "add_reflection", :call, purpose: PURPOSE) do |point|
              associated(Facts.local(point, :ar), Facts.local(point, :reflection))
            end
            Watch.method_in("/active_record/core.rb", "inherited", :call, purpose: PURPOSE) do |point|
              @base ||= point.girb_self
            end
            Facts::SOURCES << proc { |objects| describe_all(among(objects)) }
          end

          def among(objects) = @base ? objects.girb_select { |object| object.girb_is_a?(@base) }[0, LIMIT] : []

          def table_of(record) = inherited_field(record.girb_class, :@table_name)

          def key_of(record) = Facts.field(record, :@primary_key)

          # An attribute as it was loaded or given, without having it cast.
          def attribute(record, name)
            set = Facts.field(record, :@attributes)
            known = Facts.field(set, :@attributes)
            found = known.girb_is_a?(Hash) && known.girb_fetch(name, nil)
            return Facts.field(found, :@value_before_type_cast) if found

            row = Facts.field(set, :@values)
            return row&.girb_fetch(name, nil) if row.girb_equal?(nil) || row.girb_is_a?(Hash)

            index = Facts.needed(row, :@column_indexes).girb_fetch(name, nil)
            Facts.needed(row, :@row)[index] if index
          end

          private

          def assigned(record, frame)
            name = frame.girb_local_variable_get(:attr_name)
            value = frame.girb_local_variable_get(:value)
            Log.fact { Facts.list(:assigned, record, Facts.text(name), value) }
          end

          def associated(model, reflection)
            Declarations.note(reflection)
            known = @associations.girb_fetch(model.girb_name) { |name| @associations.girb_store(name, {}) }
            known.girb_store(Facts.field(direct(reflection), :@name), reflection)
          end

          def direct(reflection) = Facts.field(reflection, :@delegate_reflection) || reflection

          def inherited_field(model, name)
            model.girb_ancestors.girb_each do |type|
              value = Facts.field(type, name)
              return value if value
            end
            nil
          end

          def describe_all(records)
            models = {}.girb_compare_by_identity
            records.girb_map do |record|
              model = models.girb_fetch(record.girb_class) { |type| models.girb_store(type, describe_model(record)) }
              Facts.list(:record, record, model, Facts.text(attribute(record, key_of(record))))
            end
          end

          def describe_model(record)
            model = record.girb_class
            columns = (inherited_field(model, :@columns_hash) || {}).girb_keys.girb_map { |name| Facts.text(name) }
            associations = []
            model.girb_ancestors.girb_each do |type|
              known = type.girb_name && @associations.girb_fetch(type.girb_name, nil)
              known&.girb_each_pair { |name, it| associations << describe_association(name, it) }
            end
            names = [table_of(record), key_of(record)].girb_map { |name| Facts.text(name) }
            Facts.list(*names, Facts.list(*columns), Facts.list(*associations.girb_select { |it| it }))
          end

          # Rails works out its key when it is first used, and one that was never used explains nothing.
          def describe_association(name, reflection)
            key = Facts.field(direct(reflection), :@foreign_key) || Facts.field(reflection, :@klass)
            return unless key

            target = Facts.field(reflection, :@klass)
            table = target && inherited_field(target, :@table_name)
            Facts.list(name, reflection.girb_class, Facts.text(key), Facts.text(table), Declarations.of(reflection))
          end
        end
      end
    end
  end
end
