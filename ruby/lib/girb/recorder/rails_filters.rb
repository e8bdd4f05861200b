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

        private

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
