# frozen_string_literal: true

module Girb
  module Probe
    # What the probe knows about Rails. It uses only what Rails 7.1 to 8 share.
    module OnRails
      # Why something that girb wanted to show could not be had.
      class Unavailable < StandardError; end

      # Enough to load code and connect, as the first look at a record or a relation may have to.
      LOOK_SECONDS = 3

      class << self
        # Nil outside Rails.
        def application = Paths.rails_application

        # Tests stub `Rails.env`.
        def environment = (::Rails.instance_variable_get(:@_env) || ::Rails.env).to_s

        def surroundings
          return unless application

          # A process that girb was injected into has had no Railtie.
          QueryLog.install(application) if application.initialized?
          { version: ::Rails.version, environment: environment, booted: application.initialized?,
            puma: puma_cluster }
        end

        def require_booted
          return if application&.initialized?

          raise Refusal, "The Rails application has not booted. Look at the exception that stopped it."
        end

        def active_record? = !loaded(:ActiveRecord, :Railtie).nil?

        # Answers a request about the application. That may load its code, so it is guarded like the model's.
        def reflect(params, &block)
          require_booted
          Evaluation.guarded(params[:seconds], EffectWatch::READ_ONLY, &block)
        end

        # The constant at the end of `names`, unless it would have to be loaded.
        def loaded(*names)
          names.reduce(Object) do |scope, name|
            break unless scope.const_defined?(name, false) && !scope.autoload?(name)

            scope.const_get(name, false)
          end
        end

        # Stops every write, mail and job of the block, for code that runs where nobody can be asked.
        def read_only(queries: true, &block)
          return yield unless application

          QueryLog.aside { EffectWatch.new(EffectWatch::READ_ONLY, queries: queries).during(&block) }
        end

        # Stops its queries too. Rails may still read the schema.
        def quietly(&block) = read_only(queries: false, &block)

        # The block's value, had quietly and in bounded time.
        def look(&block)
          outcome = Deadline.attempt(LOOK_SECONDS) { quietly(&block) }
          raise Unavailable, "it took too long" if outcome.stopped
          raise Unavailable, "it needs a query" if EffectWatch::Blocked === outcome.error
          raise Unavailable, Errors.summary(outcome.error).lines.first.strip if outcome.error

          outcome.value
        end

        def location(file_and_line)
          file, line = file_and_line
          { file: file, line: line } if file && line
        end

        private

        # Nil unless Puma runs with workers. `worker` is nil in their master.
        def puma_cluster
          worker = $0.b[/\Apuma: cluster worker (\d+)/n, 1]&.to_i
          { pid: Original::Process.pid, worker: worker } if worker || puma_master?
        end

        def puma_master?
          loaded(:Puma, :Launcher) && ::Puma.stats_hash.key?(:workers)
        rescue StandardError
          # It has not started yet.
          false
        end
      end
    end
  end
end
