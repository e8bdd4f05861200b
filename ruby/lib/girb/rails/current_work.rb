# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # What the application is in the middle of, for the snapshot.
      module CurrentWork
        PARAMS_BYTES = 1500
        # A failed save is news for this many inputs.
        RECENT_INPUTS = 5

        class << self
          def describe(scope, describer)
            return unless OnRails.application&.initialized?

            { failed_save: failed_save(describer), **(scope.location ? at_stop(describer) : {}) }
          end

          private

          def at_stop(describer)
            controller, job = ::ActiveSupport::ExecutionContext.to_h.values_at(:controller, :job)
            return {} unless controller || job

            { request: controller && request(controller, describer),
              job: (job(job, describer) if job && !controller),
              queries: QueryLog.current&.then { Sql.describe_log(_1) } }
          end

          def request(controller, describer)
            request = controller.request
            { verb: request.request_method, path: request.filtered_path, route: request.route_uri_pattern,
              action: "#{controller.class}##{controller.action_name}", params: params(request, describer) }
          end

          def params(request, describer)
            given = OnRails.look { Filter.new.parameters(request.parameters.except("controller", "action")) }
            describer.text(given.to_hash, PARAMS_BYTES)
          rescue Unavailable => e
            "(not shown: #{e.message})"
          end

          def job(job, describer)
            { class: job.class.name, queue: job.queue_name, executions: job.executions,
              arguments: describer.text(job.arguments, PARAMS_BYTES) }
          end

          def failed_save(describer)
            failure = OnRails.loaded(:Girb, :FailedSave)&.last
            return unless failure && History.last_number - failure.input_number < RECENT_INPUTS

            { input_number: failure.input_number, record: describer.text(failure.record, 0),
              halted_by: failure.halted_by && Model.callback(failure.halted_by, failure.record.class) }
          end
        end
      end
    end
  end
end
