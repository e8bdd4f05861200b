# frozen_string_literal: true

require_relative "../paths"
require_relative "query_log"
require_relative "select_list"
require_relative "filtered_columns"
require_relative "filtered_values"

module Girb
  # Starts the records that cannot be made after the fact. Everything else waits for a console,
  # `.girbrc` included, so that a preloader's children read their own settings.
  class Railtie < ::Rails::Railtie
    config.after_initialize do |application|
      QueryLog.install(application)
      FilteredValues.install(application)
    end

    console do
      require_relative "failed_save"
      FailedSave.install
    end
  end
end
