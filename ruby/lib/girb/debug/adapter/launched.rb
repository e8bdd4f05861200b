# frozen_string_literal: true

require_relative "crashes"
require_relative "loader"

module Girb
  module Debugger
    module Adapter
      # The debugger's user interface in a program that girb has launched. A command may start many
      # Rubies. Each connects to the core, which keeps the first that stops and lets the others go.
      class Launched
        class << self
          # `bundle exec` sets `$0` once the bundle is set up, just before it loads the program.
          def start_when_ready
            return start unless $0.end_with?("bin/bundle", "exe/bundle") && ARGV.first == "exec"

            trace_var(:$0) do
              untrace_var(:$0)
              start
            end
          end

          private

          def start
            # Once the core has chosen, it takes its socket away.
            return unless Original::File.socket?(Original::ENV.fetch("GIRB_LAUNCH_SOCKET", ""))

            Loader.load
            return unless Adapter.prompt

            Original::STDOUT.sync = true
            ::DEBUGGER__::CONFIG.set_config(no_color: true)
            interface = new
            ::DEBUGGER__.initialize_session { interface }
            Crashes.current.watch
            commands = Original::ENV.fetch("GIRB_LAUNCH_COMMANDS", "").lines
            Adapter.session.add_preset_commands("girb", commands) if commands.any?
            # A short program could otherwise crash before girb drives it.
            interface.connect&.pop
          rescue LoadError => e
            Original::STDERR.write("girb: the debug gem could not be loaded, so nothing will stop: #{e.message}\n")
          end
        end

        # Returns a queue that closes once girb drives the program.
        def connect
          socket = ::UNIXSocket.new(Original::ENV["GIRB_LAUNCH_SOCKET"].to_s)
          driving = Original::Thread::Queue.new
          Adapter.take_over { |control| driving.close.then { CoreLink.new(socket, launched: true).serve(control) } }
          Adapter.wake
          driving
        rescue SystemCallError
          Adapter.session.clear_all_breakpoints
          nil
        end

        def activate(_session, on_fork: false) = (connect if on_fork)

        def remote? = true

        def width = 200

        def ignore_output_on_suspend? = true

        # Reached only in a process that the core has let go.
        def readline(_prompt) = "continue"

        %i[deactivate after_fork_parent puts event flush].each { |name| define_method(name) { |*| nil } }
      end
    end
  end
end
