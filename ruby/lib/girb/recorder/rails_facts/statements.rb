# frozen_string_literal: true

require_relative "../facts"
require_relative "../log"
require_relative "../pinned"
require_relative "../samples"
require_relative "../watch"
require_relative "lasting_writes"

module Girb
  module Recorder
    module RailsFacts
      # Each SQL statement with its values, and how many rows it wrote or which id it made.
      module Statements
        using Pinned

        PURPOSE = "following SQL"
        # The texts of the statements in the batch that is being packed.
        DESCRIBED = [] # rubocop:disable Style/MutableConstant

        class << self
          def install
            Watch.method_in("/active_record/connection_adapters/abstract_adapter.rb", "initialize", :call,
                            purpose: PURPOSE) do
              @subscribe ||= ::ActiveSupport::Notifications.subscribe("sql.active_record", self)
            end
            file = "/active_record/connection_adapters/abstract/database_statements.rb"
            %w[insert update delete].girb_each do |name|
              Watch.method_in(file, name, :return, purpose: PURPOSE) { |it| outcome(it.girb_return_value) }
            end
          end

          # With `start` and `finish`, Active Support builds no event and reads no clock.
          def start(_event, _id, _payload) = nil

          def finish(_event, _id, payload)
            return if "SCHEMA".girb_eql?(payload.girb_fetch(:name, nil))

            Samples.query
            LastingWrites.note(payload.girb_fetch(:sql, ""))
            Log.fact { describe(payload) }
          end

          private

          def outcome(result)
            result = result[0] if result.girb_is_a?(Array)
            Log.fact { Facts.list(:outcome, Facts.text(result)) }
          end

          def describe(payload)
            sql, name, is_cached, error, rows =
              %i[sql name cached exception row_count].girb_map { |key| payload.girb_fetch(key, nil) }
            DESCRIBED << sql
            Facts.list(:statement, Facts.text(sql), Facts.text(name), binds(payload), is_cached, error && true, rows)
          end

          # Each as a table of one entry, so that the core knows a secret by its name.
          def binds(payload)
            cast = payload.girb_fetch(:type_casted_binds, nil)
            index = -1
            pairs = (payload.girb_fetch(:binds, nil) || []).girb_map do |bind|
              name = Facts.field(bind, :@name)
              value = cast.girb_is_a?(Array) ? cast[index += 1] : uncast(bind, name)
              Facts.table({ (name || "") => value })
            end
            Facts.list(*pairs)
          end

          # The query cache casts nothing.
          def uncast(bind, name)
            return bind unless name

            Facts.field(bind, :@value_for_database) || Facts.field(bind, :@value_before_type_cast)
          end
        end
      end
    end
  end
end
