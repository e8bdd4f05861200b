# frozen_string_literal: true

require_relative "channel"
require_relative "endings"
require_relative "pinned"
require_relative "watch"

module Girb
  module Recorder
    # Tells the core the values of a Rails application's filtered columns, which it keeps from the model.
    module RailsFilters
      using Pinned

      class << self
        def install
          Watch.method_in("/rails/application.rb", "initialize!", :return) { |point| watch(point.girb_self) }
        end

        # A request's error page is about to be explained.
        def tell_of_request(env)
          tell_core
          values = []
          filter = ::ActiveSupport::ParameterFilter.new(env["action_dispatch.parameter_filter"] || [])
          given = env["action_dispatch.request.parameters"] || {}
          add_hidden(given, filter.filter(given), values)
          Channel.ask("filtered parameters", Channel.list(values))
        end

        private

        # `shown` is what Rails' log has in the place of `given`.
        def add_hidden(given, shown, values)
          case given
          when Hash then given.each { |key, it| add_hidden(it, Hash === shown ? shown[key] : nil, values) }
          when Array then given.each_with_index { |it, at| add_hidden(it, Array === shown ? shown[at] : nil, values) }
          when String, Numeric then values << given.to_s unless given == shown
          end
        end

        def watch(application)
          %w[../paths ../rails/query_log ../rails/select_list ../rails/filtered_columns ../rails/filtered_values]
            .girb_each { require_relative _1 }
          FilteredValues.install(application)
          Endings::LAST_WORDS << proc { tell_core }
        end

        def tell_core
          require_relative "../probe"
          Probe::OnRails::FilterReport.core = Channel.process
          Probe::OnRails::FilterReport.take&.then { Channel.ask("filtered", Probe::Json.generate(_1, &:to_s)) }
        rescue StandardError
          # The hooks must still run.
          nil
        end
      end
    end
  end
end
