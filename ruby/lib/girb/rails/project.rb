# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # The application as a whole: its settings, databases, models and routes.
      module Project
        Probe.handle("rails_project") { |params| OnRails.reflect(params) { describe } }
        Probe.handle("rails_routes") { |params| OnRails.reflect(params) { routes } }

        class << self
          def describe
            config = OnRails.application.config
            { name: OnRails.application.class.module_parent_name, settings: settings(config),
              database: (database if OnRails.active_record?), models: model_names }
          end

          # From the files, since loading every model is slow and may fail.
          def model_names
            from_files = OnRails.application.paths["app/models"].existent.flat_map do |folder|
              files = Original::Dir.glob("**/*.rb", base: folder).grep_v(%r{\Aconcerns/})
              files.map { _1.delete_suffix(".rb").camelize }
            end
            from_files.sort - ["ApplicationRecord"]
          end

          def pending_migrations
            pool = ::ActiveRecord::Base.connection_pool
            # Rails 7.2 moved it from the connection to the pool.
            context = pool.respond_to?(:migration_context) ? pool.migration_context : pool.connection.migration_context
            done = context.get_all_versions
            context.migrations.reject { done.include?(_1.version) }.map { Original::File.basename(_1.filename, ".rb") }
          end

          def routes
            # Rails 8 draws them at the first request.
            OnRails.application.try(:reload_routes_unless_loaded)
            routes_of(OnRails.application.routes, "")
          end

          private

          def settings(config)
            { defaults: config.loaded_config_version&.to_s, time_zone: config.time_zone, api_only: config.api_only,
              eager_load: config.eager_load, reloading: config.enable_reloading,
              cache_store: ::Rails.cache.class.name, job_adapter: framework_setting(:active_job, :queue_adapter),
              mail_delivery: framework_setting(:action_mailer, :delivery_method) }.compact
          end

          def framework_setting(framework, name)
            setting = OnRails.application.config.try(framework)&.[](name)
            Symbol === setting || setting.nil? ? setting : Reflection.class_name(setting)
          end

          def database
            config = ::ActiveRecord::Base.connection_db_config
            facts = { adapter: config.adapter, name: config.database }
            tables = ::ActiveRecord::Base.connection_pool.with_connection(&:tables)
            { **facts, tables: tables.sort - %w[ar_internal_metadata schema_migrations],
                       pending_migrations: pending_migrations }
          rescue StandardError, LoadError => e
            { **facts.to_h, problem: Errors.summary(e) }
          end

          def routes_of(route_set, prefix)
            route_set.routes.reject(&:internal).flat_map do |route|
              path = prefix + route.path.spec.to_s.delete_suffix("(.:format)")
              engine = route.app.rack_app if route.app.respond_to?(:engine?) && route.app.engine?
              [{ name: route.name, verb: route.verb, path: path, endpoint: endpoint(route) },
               *(routes_of(engine.routes, path.chomp("/")) if engine)]
            end
          end

          def endpoint(route)
            controller, action = route.defaults.values_at(:controller, :action)
            controller ? "#{controller}##{action || ":action"}" : Describer.new.text(route.app.rack_app, 100)
          end
        end
      end
    end
  end
end
