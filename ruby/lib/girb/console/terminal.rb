# frozen_string_literal: true

module Girb
  module Console
    # The core stays off the terminal, so its output and its prompts pass through here.
    module Terminal
      class << self
        # Set while the program's own output is being collected, which girb's must stay out of.
        attr_writer :detour

        def describe
          screen = STDOUT.tty? && Env["TERM"] != "dumb"
          { width: (width if STDOUT.tty?), animated: screen, color: screen && Env["NO_COLOR"].to_s.empty?,
            interactive: STDIN.tty? && STDOUT.tty? }
        end

        def print(text, stream = nil)
          io = stream == "stderr" ? STDERR : STDOUT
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
          STDIN.readpartial(4096) while STDIN.wait_readable(0)
          STDIN.iflush if STDIN.respond_to?(:iflush)
        rescue IOError, SystemCallError
          nil
        end

        # Returns nil at the end of input, or when `alarm` becomes readable first.
        def read_line(alarm)
          ready, = IO.select([STDIN, alarm])
          STDIN.readpartial(4096) unless ready.include?(alarm)
        rescue IOError, SystemCallError
          nil
        end

        private

        # IRB and the debugger have loaded io/console.
        def width
          columns = STDOUT.respond_to?(:winsize) ? STDOUT.winsize[1] : 0
          [columns, Env["COLUMNS"].to_i, 80].find(&:positive?)
        end

        def encoded(text)
          encoding = Encoding.default_external
          Probe::Text::UNLABELLED.include?(encoding) ? text : text.encode(encoding, undef: :replace)
        end
      end
    end
  end
end
