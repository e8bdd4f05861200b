# frozen_string_literal: true

require_relative "recorder/channel"
require_relative "recorder/endings"
require_relative "recorder/loader"
require_relative "recorder/log"
require_relative "recorder/native"
require_relative "recorder/pinned"
require_relative "recorder/quotation"
require_relative "recorder/ractors"
require_relative "recorder/rails_facts"
require_relative "recorder/rails_filters"
require_relative "recorder/raises"
require_relative "recorder/servers"
require_relative "recorder/templates"
require_relative "recorder/test_frameworks"
require_relative "recorder/test_order"

module Girb
  # Records what the program does, for `girb why`. The core rewrites each of the project's files so
  # that its expressions append their values to the Log, which is handed over when something fails.
  module Recorder
    using Pinned

    OWN_VARIABLE = "__girb"

    # For code that is not rewritten, and is given a binding of code that is.
    module Variables
      def local_variables = Recorder.without_own_variables(girb_local_variables)
    end

    class << self
      def start(folder)
        settings = Channel.connect(folder)
        return unless settings

        root, libraries, timeout, quoted, cost = settings
        Native.install
        hide_own_variables
        Segments.start
        Raises.install
        Ractors.install
        Loader.install(root, libraries: !libraries.empty?)
        Templates.install
        RailsFilters.install
        Servers.install
        RailsFacts.install
        TestFrameworks.install
        TestOrder.install
        Endings.install(timeout: !timeout.empty?)
        Quotation.install(quoted) unless quoted.empty?
        Samples.install unless cost.empty?
      end

      # The block gets the exception of each failure, as it happens.
      def on_failure(&observer)
        Endings::OBSERVERS << observer
      end

      # The block runs as a failed process ends, once the core has its recording. It gets the
      # uncaught exception, or that of the first test that failed.
      def after_failure(&hook)
        Endings::HOOKS << hook
      end

      # Rewritten code passes the result of `local_variables` through this.
      def without_own_variables(names)
        return names unless names.girb_is_a?(Array)

        names.girb_reject { |name| name.girb_is_a?(Symbol) && name.girb_name.girb_start_with?(OWN_VARIABLE) }
      end

      private

      def hide_own_variables
        quietly { Binding.define_method(:local_variables, Variables.instance_method(:local_variables)) }
      end
    end

    start(ENV.fetch("GIRB_RECORDER")) if ENV.key?("GIRB_RECORDER")
  end
end
