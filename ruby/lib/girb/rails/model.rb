# frozen_string_literal: true

module Girb
  module Probe
    module OnRails
      # One model, by reflection. Rails does not record where a declaration is, so the core looks in `files`.
      class Model
        CALLBACK_CHAINS = %i[validation save create update destroy commit rollback touch initialize find].freeze
        CONSTANT = /\A(?:::)?[A-Z]\w*(?:::[A-Z]\w*)*\z/

        Probe.handle("rails_model") { |params| OnRails.reflect(params) { new(find(params[:name])).to_h } }

        class << self
          # `line_items` and `line_item` also name LineItem.
          def find(name)
            candidates = [name, name.camelize, name.classify].grep(CONSTANT)
            model = candidates.lazy.filter_map(&:safe_constantize).first
            raise Refusal, "There is no model #{name}. There are: #{Project.model_names.join(", ")}." unless model
            return model if OnRails.active_record? && Class === model && model < ::ActiveRecord::Base

            raise Refusal, "#{name} is not an Active Record model. Use get_source to read it."
          end

          def callback(filter, model)
            case filter
            when Symbol then { name: filter.inspect, location: OnRails.location(source_of(filter, model)) }
            when Proc then { name: "a block", location: OnRails.location(filter.source_location) }
            else callback_object(Module === filter ? filter : filter.class)
            end
          end

          # The model's own file comes first.
          def files(model)
            modules = [model, *model.ancestors] - ::ActiveRecord::Base.ancestors
            modules.filter_map { _1.name && Object.const_source_location(_1.name)&.first }.uniq
          rescue NameError
            []
          end

          private

          def source_of(method, model)
            model.instance_method(method).source_location
          rescue NameError
            nil
          end

          def callback_object(type)
            { name: type.to_s, location: OnRails.location(type.name && Object.const_source_location(type.name)) }
          end
        end

        def initialize(model)
          @model = model
          @describer = Describer.new
        end

        def to_h
          { name: @model.name, table: @model.table_name, files: Model.files(@model), **schema,
            associations: associations, validations: validations, callbacks: callbacks, enums: enums, scopes: scopes }
        end

        private

        # The declarations are still worth having when the database is not there.
        def schema
          return {} if @model.abstract_class?

          @model.connection_pool.with_connection do |connection|
            next { problem: missing_table } unless connection.data_source_exists?(@model.table_name)

            { columns: connection.columns(@model.table_name).map { column(_1) },
              indexes: connection.indexes(@model.table_name).map { index(_1) } }
          end
        rescue ::ActiveRecord::ActiveRecordError => e
          { problem: "The database is not available. #{Errors.summary(e)}" }
        end

        def missing_table
          pending = Project.pending_migrations
          advice = pending.empty? ? "db:prepare" : "db:migrate. Pending migrations: #{pending.join(", ")}"
          "The table #{@model.table_name} does not exist. Run bin/rails #{advice}."
        end

        def column(column)
          default = column.default_function || column.default&.inspect
          [column.name, column.sql_type, ("primary key" if Array(@model.primary_key).include?(column.name)),
           ("not null" unless column.null), ("default #{default}" if default)].compact.join(" ")
        end

        def index(index)
          ["(#{Array(index.columns).join(", ")})", ("unique" if index.unique), ("where #{index.where}" if index.where)]
            .compact.join(" ")
        end

        def associations
          @model.reflect_on_all_associations.map do |association|
            { names: [association.name], kind: association.macro, options: options(association.options) }
          end
        end

        def validations
          validators = @model.validators.map do |validator|
            { names: validator.try(:attributes) || [], kind: validator.kind, options: options(validator.options) }
          end
          validators.uniq
        end

        # Those that Rails adds for itself are dropped by the core, which knows the project's files.
        def callbacks
          [:validate, *CALLBACK_CHAINS].flat_map do |chain|
            @model.__callbacks.fetch(chain, []).filter_map do |callback|
              next if ::ActiveModel::Validator === callback.filter || callback.filter.to_s == "Girb::FailedSave"

              { event: chain == :validate ? "validate" : "#{callback.kind}_#{chain}",
                **Model.callback(callback.filter, @model) }
            end
          end
        end

        def enums
          @model.defined_enums.map { |name, values| { names: [name], kind: "enum", options: options(values.to_hash) } }
        end

        # An enum's scopes are among them, and are dropped by the core as they have no declaration.
        def scopes
          names = @model.singleton_methods.select do |name|
            @model.method(name).source_location&.first&.end_with?("active_record/scoping/named.rb")
          end
          names - ::ActiveRecord::Base.singleton_methods
        end

        def options(options)
          shown = options.to_h.transform_values { Proc === _1 ? :"(a block)" : _1 }
          @describer.text(shown, 300)[1...-1].gsub(':"(a block)"', "-> { … }")
        end
      end
    end
  end
end
