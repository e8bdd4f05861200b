# frozen_string_literal: true

require_relative "console/core"
require_relative "console/terminal"
require_relative "console/turn"

module Girb
  # Takes a question from any prompt to the core.
  module Console
    class << self
      def ask(question, scope)
        return Terminal.complain("a question is already being answered") if @asking == Process.pid

        begin
          @asking = Process.pid
          Girbrc.load_once
          Turn.new(core, scope).run(question)
        rescue Error => e
          Terminal.complain(e.message)
        ensure
          @asking = nil
        end
      end

      private

      def core
        return @core if @core&.usable?

        Terminal.complain("its core had ended, so it starts again without the earlier questions") if @core&.died?
        @core&.close
        @core = Core.start
      end
    end
  end
end
