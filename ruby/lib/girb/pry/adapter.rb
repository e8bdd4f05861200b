# frozen_string_literal: true

module Girb
  # Adds `qq` to Pry. Pry's API is used only here.
  module PryAdapter
    NEEDED = { "Pry" => %i[process_command evaluate_ruby last_exception= last_result current_binding eval_string],
               "Pry::REPL" => %i[start input_readline pry] }.freeze

    # For Pry::REPL. It waits for a console, because Pry is only half loaded when that class is first seen.
    module Session
      def start
        PryAdapter.install
        ImplicitParameters.keep(pry.current_binding)
        value = TerminalInput.during { super }
        Debugger::Adapter.stop_here(:statement) if pry.instance_variable_get(:@girb_handed_over)
        value
      end
    end

    # For Pry::REPL.
    module Reading
      private

      def input_readline(...)
        ReadlineKey.bind if WhenDefined.find("Readline").equal?(pry.input)
        super
      end

      # Ends a question at Enter, whatever quotes or keywords it leaves open.
      def complete_expression?(code) = !Question.parse(code, pry.current_binding).nil? || super
    end

    # For Pry itself.
    module Inputs
      def process_command(line)
        question = Question.parse(line, current_binding) if eval_string.empty?
        return girb_ask(question) if question
        # Pry would take `qq = 1` for the command.
        return false if line.b.match?(AskKey::ASKS_ALREADY)

        super.tap { |is_command| History.add(:command, line) if is_command }
      end

      # Pry also evaluates nothing after each command.
      def evaluate_ruby(code)
        code.b.strip.empty? ? super : ConsolePrompt.watch(code, ::Pry.eval_path, ::Pry.current_line) { super }
      end

      def last_exception=(exception)
        Raises.escaped(exception)
        super
      end

      private

      def girb_ask(question)
        @girb_handed_over = ConsolePrompt.ask(question, current_binding, last_result) { PryAdapter.start_debugger }
        @girb_handed_over ? throw(:breakout) : true
      end
    end

    class << self
      def await_console
        ::Pry::REPL.prepend(Session)
        install if ::Pry.respond_to?(:initial_session?) && ::Pry.initial_session? == false
      end

      def install
        return if @installed

        @installed = true
        Girbrc.load_once
        return refuse unless NEEDED.all? { |name, methods| WhenDefined.has?(name, *methods) }

        require_relative "../console/prompt"
        require_relative "../console/readline_key"
        Paths.console << "#{Original::File.dirname(::Pry.instance_method(:evaluate_ruby).source_location.first)}/"
        ::Pry.prepend(Inputs)
        ::Pry::REPL.prepend(Reading)
        # For `help`. A question never gets as far as the command.
        ::Pry.commands.block_command("qq", ConsolePrompt::DESCRIPTION, group: "Debugging") { nil }
        AskKey.install if ::Pry.config.input.equal?(WhenDefined.find("Reline"))
      end

      # Returns why it could not be started, if so.
      def start_debugger
        return "pry-byebug is loaded, and two debuggers cannot share a process" if WhenDefined.find("PryByebug")

        require_relative "../debug/adapter/loader"
        Debugger::Adapter::Loader.start_at_terminal
        nil
      end

      private

      def refuse
        Original::STDERR.write("girb: qq does not work in Pry #{::Pry::VERSION}. girb needs Pry 0.14 or newer.\n")
      end
    end
  end
end
