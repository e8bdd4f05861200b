# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Judges and describes the statements that Active Record is about to send.
      module Sql
        MAX_BYTES = 2000
        MAX_BINDS = 20
        QUOTED = %r{'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/}mn
        QUERY = /\A[\s(]*(?:select|with|explain|values|table|describe|desc)\b/in
        REPORT = /\A\s*(?:show\b|pragma\b[^=]*\z)/in
        ROW_LOCK = /\bfor\s+(?:no\s+key\s+)?update\b/in
        WRITES_WITHIN = /\b(?:insert|update|delete|merge|into|setval|nextval|pg_(?:terminate|cancel)_backend)\b/in
        ROW_CHANGE = /\A[\s(]*(?:insert|update|delete|replace|merge|with|select)\b/in
        SCHEMA_CHANGE = /\A\s*(?:create|alter|drop|truncate)\b/in

        class << self
          # Whatever is not plainly a query counts as a write.
          def write?(sql)
            statements(sql).any? do |statement|
              next false if statement.match?(REPORT)

              !statement.match?(QUERY) || statement.gsub(ROW_LOCK, "").match?(WRITES_WITHIN)
            end
          end

          # MySQL commits by itself before it changes a table.
          def reversible?(sql, connection)
            statements(sql).all? do |statement|
              statement.match?(ROW_CHANGE) || (statement.match?(SCHEMA_CHANGE) && connection.supports_ddl_transactions?)
            end
          end

          def describe(payload, filter = Filter.new)
            binds = Array(payload[:binds]).first(MAX_BINDS).map { bind_text(_1, filter) }
            { sql: filter.sql(Text.bounded(payload[:sql], MAX_BYTES)), binds: binds }
          end

          def describe_log(log)
            filter = Filter.new
            statements = log.entries.map do |entry|
              { **describe(entry.payload, filter), **entry.to_h.except(:payload) }
            end
            { total: log.total, statements: statements }
          end

          private

          def statements(sql) = sql.b.gsub(QUOTED, " ").split(";").grep(/\S/n)

          def bind_text(bind, filter)
            named = bind.respond_to?(:value_before_type_cast)
            value = named ? filter.attribute(bind.name, bind.value) : bind
            return value if Filter::MASK.equal?(value)

            Describer.note_named_string(bind.name, value) if named && String === value
            value.acts_like?(:time) ? value.to_s : Describer.new.text(value, 80)
          end
        end
      end
    end
  end
end
