# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Tells the core, with each reply, what it does not yet know of filtered columns and their values.
      module FilterReport
        MAX_VALUE_BYTES = 8000
        MAX_PARTS = 1000

        @told = {}
        @words = []

        class << self
          # Tells the core that is asking from an earlier one.
          attr_writer :core

          def take
            return unless OnRails.loaded(:ActiveRecord, :Base) && (values = store)

            start_over(values) unless @told_core == @core
            models = FilteredColumns.models.select { _1.instance_variable_get(:@columns_hash) }
            read = values.take_read(keep: WatchedEvaluation.held?)
            { **columns(models, values.columns), values: texts(values.take, models), just_read: texts(read, models) }
          end

          # The statement may name columns of a table that has no model.
          def note_sql(sql) = @words.concat(SelectList.new(sql).words)

          def store
            FilteredValues.install(OnRails.application) if OnRails.application
          end

          private

          # A process that girb was injected into has loaded records unseen.
          def start_over(values)
            @told_core = @core
            @told = {}
            values.send_again
            records = ObjectSpace.each_object(::ActiveRecord::Base).first(FilteredValues::MAX_VALUES)
            records.each { values.note_record(_1) }
          end

          def columns(models, filters)
            @told = {} unless filters.equal?(@filters)
            @filters = filters
            names = models.reject { @told[_1] }.each { @told[_1] = true }.flat_map(&:column_names).uniq
            filtered = (names | @words.slice!(0..)).flat_map { |name| filters.tables_of(name).map { [_1, name] } }
            { columns: filtered, plain_columns: names }
          end

          def texts(values, models)
            types = Hash.new { |known, source| known[source] = type_of(source, models) }.compare_by_identity
            values.flat_map { |value, source| spellings([value, *(cast(value, types[source]) if source)]) }.uniq
          end

          def type_of(source, models)
            model = models.find { source.tables.include?(_1.table_name) && _1.columns_hash.key?(source.name) }
            model&.type_for_attribute(source.name)
          end

          # The program sees a date, a decimal or an encrypted text otherwise than the database has it.
          def cast(value, type)
            [type&.deserialize(value)]
          rescue StandardError
            []
          end

          def spellings(value)
            case value
            when nil, true, false then []
            when String then [Text.head(value, MAX_VALUE_BYTES)]
            when Integer then [value.to_s]
            when Array then value.first(MAX_PARTS).flat_map { spellings(_1) }
            when Hash then spellings(value.values)
            when Numeric, Symbol then [value.to_s, value.inspect]
            else value.acts_like?(:date) || value.acts_like?(:time) ? [value.to_s, value.inspect, value.as_json] : []
            end
          end
        end
      end
    end
  end
end
