# frozen_string_literal: true

module Girb
  module Debugger
    module Adapter
      # Stands in for the session's user interface while girb drives, and collects what it is told.
      # A tracer keeps the interface that it was made with, so afterwards everything is passed on.
      class Transcript
        attr_reader :original

        def initialize(original, control)
          @original = original
          @control = control
          @kept = Probe::KeptOutput.new
        end

        def take = Adapter.plain(@kept.take)

        # Shows the user what was collected.
        def pass_on = tell_user(@kept.take.lines)

        def tell_user(text) = @original.puts(text)

        def puts(text = nil)
          return @original.puts(text) unless collecting?

          Array(text || "").each { @kept << "#{_1.to_s.chomp}\n" }
          nil
        end

        def event(...) = (@original.event(...) unless collecting?)

        def ask(question) = collecting? ? "y" : @original.ask(question)

        def width = collecting? ? 200 : @original.width

        # The gem calls one of these two in a forked child.
        def activate(...)
          @control.leave_child
          @original.activate(...)
        end

        def deactivate
          @control.leave_child
          @original.deactivate
        end

        def respond_to_missing?(name, _private) = @original.respond_to?(name)

        def method_missing(name, ...) = @original.public_send(name, ...)

        private

        def collecting? = Adapter.control.equal?(@control)
      end
    end
  end
end
