# frozen_string_literal: true

require_relative "query_log"

module Girb
  # Starts the two records that cannot be made after the fact. Everything else waits for a console,
  # `.girbrc` included, so that a preloader's children read their own settings.
  class Railtie < ::Rails::Railtie
    config.after_initialize { |application| QueryLog.install(application) }

    console do
      require_relative "failed_save"
      FailedSave.install
    end
  end
end
