# frozen_string_literal: true

module Girb
  # From Ruby 4.0 IRB is an ordinary gem, which a bundle hides unless it lists it.
  module IrbLoader
    # Gets past that in the way that `binding.irb` does.
    def self.load
      hidden = defined?(::Gem::BUNDLED_GEMS.force_activate) && !$LOAD_PATH.resolve_feature_path("irb")
      ::Gem::BUNDLED_GEMS.force_activate("irb") if hidden && defined?(::Bundler)
      require "irb"
    end
  end
end
