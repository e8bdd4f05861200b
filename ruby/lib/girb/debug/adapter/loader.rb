# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Loads the debug gem into a program that has not asked for it.
      module Loader
        class << self
          # With its own prompt, and no stop yet.
          def start_at_terminal
            return if WhenDefined.find("DEBUGGER__::SESSION")

            load
            ::DEBUGGER__.start(nonstop: true)
          end

          # The program may yet set up a bundle, which objects to any other version that is active.
          def load
            active = ::Gem.loaded_specs.keys
            require "socket"
            require_session
          ensure
            ::Gem.loaded_specs.select! { |name, _| active.include?(name) }
          end

          private

          # A bundle that lacks the gem hides it.
          def require_session
            require "debug/session"
          rescue LoadError
            folders = [*::Gem.path, *::Gem.default_path].flat_map { Original::Dir.glob("#{_1}/gems/debug-[0-9]*") }
            folder = folders.max_by { Original::File.basename(_1).scan(/\d+/).map(&:to_i) } || raise
            gems, name = Original::File.split(folder)
            extensions = Original::Dir.glob("#{Original::File.dirname(gems)}/extensions/*/*/#{name}")
            $LOAD_PATH.push("#{folder}/lib", *extensions)
            require "debug/session"
          end
        end
      end
    end
  end
end
