# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # Runs a query of the model's. The core sends it with permits that stop every write.
      module Query
        ROW_BYTES = 500
        VALUE_BYTES = 6000
        MAX_PLANS = 3

        Probe.handle("rails_query") do |params, scope|
          OnRails.require_booted
          Evaluation.call(params, scope) do |value, describer|
            { **result(value, describer, params), plans: params[:explain] ? plans : [] }
          end
        end

        class << self
          private

          def result(value, describer, params)
            limit = params[:max_rows]
            value = first_rows(value, limit + 1) if OnRails.loaded(:ActiveRecord, :Relation)&.===(value)
            value = value.to_a if OnRails.loaded(:ActiveRecord, :Result)&.===(value)
            return { value: describer.text(value, VALUE_BYTES, params[:code]) } unless Array === value

            { rows: value.first(limit).map { describer.text(_1, ROW_BYTES, params[:code]) }, more: value.size > limit }
          end

          def first_rows(relation, count)
            relation.limit([count, *relation.limit_value].min).to_a
          end

          def plans
            EffectWatch.current.log.entries.first(MAX_PLANS).map do |entry|
              connection, sql, binds = entry.payload.values_at(:connection, :sql, :binds)
              EffectWatch.current.unwatched { connection.pool.with_connection { _1.explain(sql, binds) } }
            end
          end
        end
      end
    end
  end
end
