# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Judges and describes the statements that Active Record is about to send.
      module Sql
        MAX_BYTES = 2000
        MAX_BINDS = 20
        QUOTED = %r{'[^']*'|"[^"]*"|`[^`]*`|--[^\n]*|/\*.*?\*/}mn
        ROW_LOCK = /\bfor\s+(?:no\s+key\s+)?update\b/in
        ROW_CHANGE = /\A[\s(]*(?:insert|update|delete|replace|merge|with)\b/in
        SCHEMA_CHANGE = /\A\s*(?:create|alter|drop|truncate)\b/in

        class << self
          # The core's lists: the verbs that `reads`, and the words that make such a statement write.
          attr_writer :words

          # Whatever is not plainly a query counts as a write.
          def write?(sql)
            return true unless @words

            reads, writes_within = @words.values_at(:reads, :writes_within).map(&:split)
            statements(sql).any? do |statement|
              verb, *rest = statement.gsub(ROW_LOCK, "").downcase.scan(/\w+/n)
              next true if !reads.include?(verb) || (verb == "pragma" && statement.include?("="))

              verb != "show" && rest.intersect?(writes_within)
            end
          end

          # MySQL commits by itself before it changes a table.
          def reversible?(sql, connection)
            statements(sql).all? do |statement|
              statement.match?(ROW_CHANGE) || (statement.match?(SCHEMA_CHANGE) && connection.supports_ddl_transactions?)
            end
          end

          def describe(payload)
            binds = Array(payload[:binds]).first(MAX_BINDS).map { bind_text(_1) }
            { sql: text(payload[:sql], MAX_BYTES), binds: binds }
          end

          # The core hides the values of filtered columns in it.
          def text(sql, limit) = Text.bounded(sql, limit).tap { FilterReport.note_sql(_1) }

          def describe_log(log)
            statements = log.entries.map do |entry|
              { **describe(entry.payload), **entry.to_h.except(:payload) }
            end
            { total: log.total, statements: statements }
          end

          private

          def statements(sql) = sql.b.gsub(QUOTED, " ").split(";").grep(/\S/n)

          def bind_text(bind)
            named = bind.respond_to?(:value_before_type_cast)
            value = named ? bind.value : bind
            Describer.note_named_string(bind.name, value) if named && String === value
            value.acts_like?(:time) ? value.to_s : Describer.new.text(value, 80)
          end
        end
      end
    end
  end
end
