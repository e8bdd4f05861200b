# frozen_string_literal: true

module Girb
  # Tells whose code a path holds: the console's, a library's or the application's.
  module Paths
    OWN_FOLDER = "#{__dir__}/".freeze

    @console = [OWN_FOLDER, "#{__dir__}.rb"]

    class << self
      # girb's own, to which a console adds its.
      attr_reader :console

      def console?(path) = path.start_with?(*console)

      def library_roots
        gems = defined?(::Gem) ? ::Gem.path : []
        ruby = defined?(::RbConfig) ? ::RbConfig::CONFIG.values_at("rubylibprefix", "sitedir", "vendordir") : []
        [*gems, *ruby].compact.reject(&:empty?)
      end

      def rails_root
        rails = Object.const_get(:Rails) if Object.const_defined?(:Rails) && !Object.autoload?(:Rails)
        rails.root&.to_s if rails.respond_to?(:root)
      end
    end
  end
end
