# frozen_string_literal: true

require_relative "console/core"
require_relative "console/host"
require_relative "console/terminal"
require_relative "console/turn"

module Girb
  # Takes a question from any prompt to the core.
  module Console
    class << self
      # `host` answers the core's requests. Returns the turn, unless it could not be had.
      def ask(question, host)
        conduct(host) do
          Girbrc.load_once
          Turn.new(core, question)
        end
      end

      # Goes on with a turn that its first host has handed over.
      def resume(turn, host)
        conduct(host) { turn }
      end

      private

      def conduct(host)
        return Terminal.complain("a question is already being answered") if @asking == Original::Process.pid

        begin
          @asking = Original::Process.pid
          # The program's other fibers stand still meanwhile.
          Fiber.blocking { yield.tap { _1.run(host) } }
        rescue Error => e
          Terminal.complain(e.message)
        ensure
          @asking = nil
        end
      end

      def core
        return @core if @core&.usable?

        Terminal.complain("its core had ended, so it starts again without the earlier questions") if @core&.died?
        @core&.close
        @core = Core.start
      end
    end
  end
end
