# frozen_string_literal: true

require_relative "original"
require_relative "when_defined"

module Girb
  # Tells whose code a path holds: the console's, a library's or the application's.
  module Paths
    OWN_FOLDER = "#{__dir__}/".freeze

    @console = [OWN_FOLDER, "#{__dir__}.rb"]

    class << self
      # girb's own, to which a console adds its.
      attr_reader :console

      def console?(path) = path.start_with?(*console)

      # Where the program started, which Ruby's relative paths of source files refer to.
      attr_reader :start

      # A test may have deleted the folder that it is in.
      def current
        Original::Dir.pwd
      rescue Errno::ENOENT
        start || "/"
      end

      def absolute(path)
        absolute = Original::File.absolute_path(path, start)
        Original::File.file?(absolute) ? absolute : path
      end

      # How every path starts that is not the application's.
      def foreign = ["<internal:", *console, *library_roots]

      def library_roots
        gems = defined?(::Gem) ? ::Gem.path : []
        ruby = defined?(::RbConfig) ? ::RbConfig::CONFIG.values_at("rubylibprefix", "sitedir", "vendordir") : []
        [*gems, *ruby].compact.reject(&:empty?)
      end

      # Tests stub `Rails.application` and `Rails.root`.
      def rails_application
        rails = WhenDefined.find("Rails")
        rails&.instance_variable_get(:@application) || rails&.instance_variable_get(:@app_class)&.instance
      end

      def rails_root = rails_application&.config&.root&.to_s
    end

    @start = current
  end
end
