# frozen_string_literal: true

require_relative "facts"
require_relative "pinned"

module Girb
  module Recorder
    # Tells with each failure which framework runs the tests, and the seed of their order.
    module TestOrder
      using Pinned

      class << self
        def install
          Facts::SOURCES << proc { |_objects, is_failure| [rspec || minitest || order(:test_unit, nil)] if is_failure }
        end

        private

        def order(framework, seed) = Facts.list(:order, framework, seed)

        def rspec
          manager = defined?(::RSpec) && Facts.field(Facts.field(::RSpec, :@configuration), :@ordering_manager)
          return unless manager

          strategy = Facts.field(Facts.field(manager, :@ordering_registry), :@strategies).girb_fetch(:global)
          is_random = "RSpec::Core::Ordering::Random".girb_eql?(strategy.girb_class.girb_name)
          order(:rspec, is_random ? Facts.field(manager, :@seed) : nil)
        end

        def minitest
          seed = defined?(::Minitest) && Facts.field(::Minitest, :@seed)
          order(:minitest, seed) if seed
        end
      end
    end
  end
end
