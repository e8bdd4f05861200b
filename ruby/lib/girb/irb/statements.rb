# frozen_string_literal: true

module Girb
  module IrbAdapter
    # For IRB 1.13 and later, which turns each input into a statement object.
    module Statements
      # A debug command, so that in irb:rdbg mode the line goes to the debugger and its stopped thread.
      class Command < ::IRB::Command::DebugCommand
        def self.category = "Debugging"
        def self.description = ConsolePrompt::DESCRIPTION

        def execute(question)
          IrbAdapter.ask(question, irb_context)
        end
      end

      # IRB's own rules would take `qq = 1` for a command, and a question of two lines for Ruby.
      module Parsing
        def command?(code)
          code.b.match?(/\A\s*qq(?!\w)/n) ? !IrbAdapter.question_in(code, context).nil? : super
        end

        # The method has had both names.
        %i[build_statement parse_input].select { ::IRB::Irb.method_defined?(_1) }.each do |name|
          define_method(name) do |code|
            question = IrbAdapter.question_in(code, context)
            next ::IRB::Statement::Command.new(code, Command, question) if question

            statement = super(code)
            next statement unless Statements.question?(statement) && code.lstrip.start_with?("qq")

            ::IRB::Statement::Expression.new(code, code.match?(/\A\s*qq\s*\S*=/))
          end
        end
      end

      # Watches Ruby input, and asks without touching `_`, which IRB 1.13 clears after a command.
      module Evaluation
        def evaluate(statement, line)
          return Command.execute(self, statement.arg) if Statements.question?(statement)
          return super unless statement.is_a?(::IRB::Statement::Expression)

          ConsolePrompt.watch(statement.code, @eval_path || irb_path, line) { super }
        end
      end

      # IRB 1.13 would print the last value again after an answer.
      module Echo
        def suppresses_echo? = Statements.question?(self) || super
      end

      def self.run_debug_command(context) = ::IRB::Command::Debug.new(context).execute_debug_command

      def self.question?(statement)
        statement.is_a?(::IRB::Statement::Command) && statement.command_class == Command
      end

      ::IRB::Command.register(:qq, Command)
      ::IRB::Irb.prepend(Parsing)
      ::IRB::Statement::Command.prepend(Echo)
      ::IRB::Context.prepend(Evaluation)
    end
  end
end
