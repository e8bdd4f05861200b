# frozen_string_literal: true

module Girb
  # Under `girb exec --tty`, has a prompt read the terminal while standard input stays the program's.
  module TerminalInput
    MAX_READ_AHEAD = 1 << 20

    class << self
      # Nil without that flag.
      def terminal
        @terminal ||= Original::File.open("/dev/tty", "r") if Original::ENV["GIRB_TTY"]
      end

      def during
        return yield if !terminal || Original::STDIN.tty?

        descriptor = Original::IO.for_fd(0, autoclose: false)
        input = descriptor.dup
        unread = switch(descriptor, terminal)
        yield
      ensure
        give_back(descriptor, input, unread) if unread
      end

      private

      def give_back(descriptor, input, unread)
        switch(descriptor, input)
        input.close
        Original::STDIN.ungetbyte(unread) unless unread.empty?
      end

      # Returns what Ruby had read ahead from the former source.
      def switch(descriptor, source)
        Original::File.open(Original::File::NULL) { descriptor.reopen(_1) }
        Original::STDIN.read(MAX_READ_AHEAD).to_s.tap { descriptor.reopen(source) }
      end
    end
  end
end
