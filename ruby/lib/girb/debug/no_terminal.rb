# frozen_string_literal: true

module Girb
  module Debugger
    # A Rails server under foreman or in a container can reach `debugger` with nobody at its prompt.
    # The debugger would then wait for ever, or take the end of input for `quit`.
    module NoTerminal
      # foreman and its like name each process that they run, as in PS=web.1.
      PROCFILE_NAME = /\A[\w-]+\.\d+\z/
      ADVICE = "this server has no terminal. To debug it from one, start it with RUBY_DEBUG_OPEN=true " \
               "and run: girb attach"

      class << self
        # Tells the user what to do, once. Returns whether the debugger should wait for `girb attach`.
        def wait_for_attach?
          return false if @told == Original::Process.pid || (Original::STDIN.tty? && Original::STDOUT.tty?) || !server?

          @told = Original::Process.pid
          opens = nobody_can_type? && Probe::OnRails.environment != "production"
          waiting = "process #{Original::Process.pid} is stopped at a breakpoint and has no terminal. Run: girb attach"
          Original::STDERR.write("girb: #{opens ? waiting : ADVICE}\n")
          opens
        end

        private

        def server?
          Probe::OnRails.application && [%i[Rails Server], %i[Puma Launcher]].any? { Probe::OnRails.loaded(*_1) }
        end

        # A pipe or a file may hold commands, and a terminal is still read when only the output is piped.
        def nobody_can_type?
          Original::STDIN.tty? ? PROCFILE_NAME.match?(Original::ENV["PS"]) : Original::STDIN.stat.chardev?
        end
      end
    end
  end
end
