# frozen_string_literal: true

require_relative "../console/prompt"

module Girb
  # Adds `qq` to IRB. IRB's private API is used only in this folder.
  module IrbAdapter
    REMEDY = "girb needs IRB 1.6 or newer. If this one is newer, update girb."
    NEEDED = { Irb: %i[handle_exception eval_input run], Context: %i[evaluate echo? workspace last_value],
               WorkSpace: %i[filter_backtrace], RelineInputMethod: %i[check_termination] }.freeze

    # For a console as a whole.
    module Session
      def run(...)
        TerminalInput.during { super }
      end

      # Sees the exception that really reached the user.
      def handle_exception(exception)
        Raises.escaped(exception)
        super
      end
    end

    # Keeps girb's frames out of the backtraces that IRB prints, as IRB does its own.
    module Backtraces
      def filter_backtrace(line)
        super unless line.b.include?(Paths::OWN_FOLDER.b)
      end
    end

    # Ends a question at Enter, whatever quotes or keywords it leaves open.
    module Input
      def check_termination(&is_complete)
        super { |code| IrbAdapter.question_in(code) ? true : is_complete.call(code) }
      end
    end

    class << self
      def install
        return if @installed

        @installed = true
        @flavour = load_flavour
        return Original::STDERR.write("girb: qq does not work in IRB #{::IRB::VERSION}. #{REMEDY}\n") unless @flavour

        ::IRB::Irb.prepend(Session)
        ::IRB::WorkSpace.prepend(Backtraces)
        ::IRB::RelineInputMethod.prepend(Input)
        Paths.console.concat(own_paths)
        AskKey.install
      end

      def question_in(code, context = ::IRB.CurrentContext)
        binding = context&.workspace&.binding
        debugging = context.respond_to?(:with_debugger) && context.with_debugger
        Question.parse(code, binding) || (Question.prose(code, binding) if debugging)
      end

      def ask(question, context)
        binding = context.workspace.binding
        handed_over = ConsolePrompt.ask(question, binding, context.last_value, ::IRB::Abort) { start_debugger(context) }
        throw :IRB_EXIT if handed_over
      end

      private

      def load_flavour
        return unless NEEDED.all? { |name, methods| has?("IRB::#{name}", *methods) }

        if has?("IRB::Irb", :command?) && has?("IRB::Statement::Command") && debug_command?
          require_relative "statements"
          Statements
        elsif has?("IRB::Irb", :single_line_command?) || %i[lex single_line_command?].any? { has?("RubyLex", _1) }
          require_relative "lines"
          Lines
        end
      end

      def has?(...) = WhenDefined.has?(...)

      def debug_command?
        require "irb/command/debug"
        has?("IRB::Command::DebugCommand") && has?("IRB::Command::Debug", :execute_debug_command)
      rescue LoadError
        false
      end

      # IRB's `debug` command throws if it succeeds, and otherwise prints why not.
      def start_debugger(context)
        entered, output = Probe::OutputCapture.call do
          catch(:IRB_EXIT) { @flavour.run_debug_command(context).then { throw :IRB_EXIT, :refused } } != :refused
        end
        output.strip unless entered
      end

      def own_paths
        file, = ::IRB::Irb.instance_method(:eval_input).source_location
        [file, "#{file.delete_suffix(".rb")}/"]
      end
    end
  end
end
