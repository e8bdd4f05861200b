# frozen_string_literal: true

module Girb
  # Loads IRB, and sets girb up when one of its consoles opens.
  module IrbLoader
    # Waits for a console, because IRB is only half loaded when its class is first seen.
    module SetUp
      def initialize(...)
        Girb.setup!
        # IRB picks its way of reading input here.
        TerminalInput.during { super }
      end
    end

    # For IRB itself, which leaves the prompt out unless it reads a terminal.
    module Settings
      def setup(...) = TerminalInput.during { super }
    end

    # IRB adds variables to the binding that it is given, which from Ruby 4.0 then no longer has `it` and `_1`.
    module Workspace
      def initialize(*main)
        ImplicitParameters.keep(main.first) if Binding === main.first
        super
      end
    end

    def self.await_console
      ::IRB::Irb.prepend(SetUp)
      ::IRB.singleton_class.prepend(Settings)
      WhenDefined.call("IRB::WorkSpace") { _1.prepend(Workspace) }
      Girb.setup! if ::IRB.respond_to?(:CurrentContext) && ::IRB.conf&.[](:MAIN_CONTEXT)
    end

    # From Ruby 4.0 IRB is an ordinary gem, which a bundle hides unless it lists it. This gets past
    # that in the way that `binding.irb` does.
    def self.load
      hidden = defined?(::Gem::BUNDLED_GEMS.force_activate) && !$LOAD_PATH.resolve_feature_path("irb")
      ::Gem::BUNDLED_GEMS.force_activate("irb") if hidden && defined?(::Bundler)
      require "irb"
    end
  end
end
