# frozen_string_literal: true

module Girb
  # Binds the key that asks in GNU Readline, which Pry reads with on Ruby 3.2. Ruby's extension does
  # not offer the functions, so they are called through Fiddle, as Reline does on that Ruby.
  module ReadlineKey
    ENTER = 13

    class << self
      def bind
        return if ::Readline.equal?(WhenDefined.find("Reline")) || (bytes = AskKey.chosen) == @bound

        @bound = bytes
        AskKey.unavailable("Readline #{::Readline::VERSION}") if bytes && !bind_bytes(bytes)
      end

      private

      def bind_bytes(bytes)
        return false if ::Readline::VERSION.match?(/edit/i)

        require "fiddle"
        @command ||= ::Fiddle::Closure::BlockCaller.new(::Fiddle::TYPE_INT, [::Fiddle::TYPE_INT] * 2) { ask }
        call("rl_bind_keyseq", bytes.map { format("\\%03o", _1) }.join, @command).zero?
      rescue LoadError, StandardError
        false
      end

      def ask
        ::Readline.point = 0
        ::Readline.insert_text("qq ") unless ::Readline.line_buffer.b.match?(AskKey::ASKS_ALREADY)
        ::Readline.redisplay
        call("rl_execute_next", ENTER)
      end

      def call(name, *arguments)
        types = arguments.map { Integer === _1 ? ::Fiddle::TYPE_INT : ::Fiddle::TYPE_VOIDP }
        ::Fiddle::Function.new(::Fiddle::Handle::DEFAULT[name], types, ::Fiddle::TYPE_INT).call(*arguments)
      end
    end
  end
end
