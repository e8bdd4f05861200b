# frozen_string_literal: true

require_relative "recorder/channel"
require_relative "recorder/endings"
require_relative "recorder/highlight"
require_relative "recorder/loader"
require_relative "recorder/log"
require_relative "recorder/templates"
require_relative "recorder/test_frameworks"

module Girb
  # Records what the program does, for `girb why`. The core rewrites each of the project's files so
  # that its expressions append their values to the Log, which is handed over when something fails.
  module Recorder
    OWN_VARIABLE = "__girb"

    class << self
      def start(folder)
        settings = Channel.connect(folder)
        return unless settings

        root, libraries, timeout = settings
        Log.start
        Loader.install(root, libraries: !libraries.empty?)
        Highlight.install
        Templates.install
        TestFrameworks.install
        Endings.install(timeout: !timeout.empty?)
      end

      # The block gets the exception of each failure, as it happens.
      def on_failure(&observer)
        Endings.observers << observer
      end

      # The block runs as a failed process ends, once the core has its recording. It gets the
      # uncaught exception, or that of the first test that failed.
      def after_failure(&hook)
        Endings.hooks << hook
      end

      # Rewritten code passes the result of `local_variables` through this.
      def without_own_variables(names)
        return names unless Array === names

        names.reject { |name| Symbol === name && name.start_with?(OWN_VARIABLE) }
      end
    end

    start(ENV.fetch("GIRB_RECORDER")) if ENV.key?("GIRB_RECORDER")
  end
end
