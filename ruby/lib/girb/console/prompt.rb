# frozen_string_literal: true

require_relative "history"
require_relative "raises"

module Girb
  # What the prompts of IRB and Pry have in common.
  module ConsolePrompt
    DESCRIPTION = "Ask girb about the program. `qq` alone explains the last exception; `qq /help` says more."

    class << self
      # Runs what the user typed, and remembers it and where it raises.
      def watch(code, path, line, &evaluation)
        History.add(:input, code, path, line)
        Raises.watch(&evaluation)
      end

      # Returns whether the debugger has taken the question over. The console must then be left.
      # The block starts the debugger, and returns why it could not. `let_through` are the console's own exceptions.
      def ask(question, binding, last_value, *let_through, &start_debugger)
        turn = Probe::Errors.contained(*let_through) do
          scope = Probe::Scope.new(binding: binding, last_value: last_value, location: stop_of(binding))
          Console.ask(question, Console::Host.new(scope, &start_debugger))
        end
        return false unless turn&.handed_over?

        Debugger::Prompt.adopt(turn)
        true
      end

      private

      # A console that was not opened from the program has no stop.
      def stop_of(binding)
        file, line = binding.source_location
        [file, line] if Original::File.file?(Paths.absolute(file)) && !Paths.console?(file)
      end
    end
  end
end
