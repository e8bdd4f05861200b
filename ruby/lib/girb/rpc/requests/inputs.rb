# frozen_string_literal: true

module Girb
  module Probe
    # What the user typed.
    module Inputs
      Probe.handle("inputs") { typed.map(&:to_h) }

      def self.typed
        History.entries.reject { _1.kind == :evaluation }
      end
    end
  end
end
