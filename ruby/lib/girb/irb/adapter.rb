# frozen_string_literal: true

require_relative "../console/history"
require_relative "host"
require_relative "../console/raises"

module Girb
  # Adds `qq` to IRB. IRB's private API is used only in this folder.
  module IrbAdapter
    DESCRIPTION = "Ask girb about the program. `qq` alone explains the last exception; `qq /help` says more."
    REMEDY = "Update the irb gem to 1.13 or newer."

    # Sees the exception that really reached the user.
    module Failures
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
        flavour = supported_flavour
        return STDERR.write("girb: qq does not work in IRB #{::IRB::VERSION}. #{REMEDY}\n") unless flavour

        require_relative flavour
        ::IRB::Irb.prepend(Failures)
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
        scope = Probe::Scope.new(binding: binding, last_value: context.last_value, location: stop_of(binding))
        turn = Probe::Errors.contained(::IRB::Abort) { Console.ask(question, Host.new(scope, context)) }
        return unless turn&.handed_over?

        Debugger::Prompt.adopt(turn)
        throw :IRB_EXIT
      end

      # Runs what the user typed, and remembers it and where it raises.
      def watch(code, path, line, &evaluation)
        History.add(:input, code, path, line)
        Raises.watch(&evaluation)
      end

      private

      def supported_flavour
        return unless ::IRB::Irb.method_defined?(:handle_exception) && defined?(::IRB::RelineInputMethod)
        return "statements" if defined?(::IRB::Statement::Command) && ::IRB::Irb.method_defined?(:command?)

        "lines" if defined?(::RubyLex) && ::RubyLex.method_defined?(:lex)
      end

      def own_paths
        file, = ::IRB::Irb.instance_method(:eval_input).source_location
        [file, "#{file.delete_suffix(".rb")}/"]
      end

      # A console that was not opened from the program has no stop.
      def stop_of(binding)
        file, line = binding.source_location
        [file, line] if File.file?(file) && !Paths.console?(file)
      end
    end
  end
end
