# frozen_string_literal: true

module Girb
  module Console
    # The core stays off the terminal, so its output and its prompts pass through here.
    module Terminal
      class << self
        # Set while the program's own output is being collected, which girb's must stay out of.
        attr_writer :detour

        def describe
          terminal = Original::STDOUT.tty?
          screen = terminal && Original::ENV["TERM"] != "dumb"
          { width: (width if terminal), animated: screen, color: screen && Original::ENV["NO_COLOR"].to_s.empty?,
            interactive: input.tty? && terminal }
        end

        def print(text, stream = nil)
          io = stream == "stderr" ? Original::STDERR : Original::STDOUT
          io = @detour.bypass(io) if @detour
          io.write(encoded(text))
          io.flush
        rescue IOError, SystemCallError
          # The turn must still end properly when nobody is left to read it.
          nil
        end

        def complain(message)
          print("girb: #{message}\n")
          nil
        end

        # Whole lines may be in Ruby's buffer, and the start of one is only in the terminal's.
        def discard_input
          input.readpartial(4096) while input.wait_readable(0)
          input.iflush if input.respond_to?(:iflush)
        rescue IOError, SystemCallError
          nil
        end

        # Returns nil at the end of input, or when `alarm` becomes readable first.
        def read_line(alarm)
          ready, = Original::IO.select([input, alarm])
          input.readpartial(4096) unless ready.include?(alarm)
        rescue IOError, SystemCallError
          nil
        end

        private

        def input = TerminalInput.terminal || Original::STDIN

        # IRB and the debugger have loaded io/console.
        def width
          columns = Original::STDOUT.respond_to?(:winsize) ? Original::STDOUT.winsize[1] : 0
          [columns, Original::ENV["COLUMNS"].to_i, 80].find(&:positive?)
        end

        def encoded(text)
          encoding = Encoding.default_external
          Probe::Text::UNLABELLED.include?(encoding) ? text : text.encode(encoding, undef: :replace)
        end
      end
    end
  end
end
