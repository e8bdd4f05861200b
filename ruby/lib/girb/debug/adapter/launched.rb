# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # The debugger's user interface in a program that girb has launched. A command may start many
      # Rubies. Each connects to the core, which keeps the first that stops and lets the others go.
      class Launched
        # The frames of so many of the latest exceptions are kept, in case one is never rescued.
        KEPT_EXCEPTIONS = 32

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
            return unless File.socket?(ENV.fetch("GIRB_LAUNCH_SOCKET", ""))

            load_debugger
            return unless Adapter.prompt

            STDOUT.sync = true
            ::DEBUGGER__::CONFIG.set_config(no_color: true)
            interface = new
            ::DEBUGGER__.initialize_session { interface }
            keep_crash_open
            commands = ENV.fetch("GIRB_LAUNCH_COMMANDS", "").lines
            Adapter.session.add_preset_commands("girb", commands) if commands.any?
            interface.connect
          rescue LoadError => e
            STDERR.write("girb: the debug gem could not be loaded, so nothing will stop: #{e.message}\n")
          end

          # The program may yet set up a bundle, which objects to any other version that is active.
          def load_debugger
            active = ::Gem.loaded_specs.keys
            require "socket"
            require_session
          ensure
            ::Gem.loaded_specs.select! { |name, _| active.include?(name) }
          end

          # A bundle that lacks the gem hides it.
          def require_session
            require "debug/session"
          rescue LoadError
            folders = [*::Gem.path, *::Gem.default_path].flat_map { Dir.glob("#{_1}/gems/debug-[0-9]*") }
            folder = folders.max_by { File.basename(_1).scan(/\d+/).map(&:to_i) } || raise
            extensions = Dir.glob("#{File.dirname(folder, 2)}/extensions/*/*/#{File.basename(folder)}")
            $LOAD_PATH.push("#{folder}/lib", *extensions)
            require "debug/session"
          end

          # The gem's own postmortem mode would also stop at every `exit`, and at a cause in place of the exception.
          def keep_crash_open
            raised = {}.compare_by_identity
            trace = TracePoint.new(:raise) do |event|
              raised[event.raised_exception] ||= ::DEBUGGER__.capture_frames(__dir__)
              raised.shift if raised.size > KEPT_EXCEPTIONS
            end
            trace.enable(target_thread: Thread.main)
            at_exit do
              trace.disable
              open_crash($!, raised[$!]) unless SystemExit === $! || SignalException === $!
            end
          end

          def open_crash(exception, frames)
            return unless frames && Adapter.control && !exception.frozen?

            exception.instance_variable_set(:@__debugger_postmortem_frames, frames)
            Adapter.session.enter_postmortem_session(exception)
          end
        end

        def connect
          socket = ::UNIXSocket.new(Env["GIRB_LAUNCH_SOCKET"].to_s)
          Adapter.take_over { CoreLink.new(socket, launched: true).serve(_1) }
          Adapter.wake
        rescue SystemCallError
          Adapter.session.clear_all_breakpoints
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
