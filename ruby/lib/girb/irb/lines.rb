# frozen_string_literal: true

module Girb
  module IrbAdapter
    # For IRB 1.6 to 1.12, which passes each input along as text.
    module Lines
      # Ends a question at its line's end when input comes from a pipe or a plain terminal.
      module Lexing
        def lex(...)
          line = super
          if line && @line.empty? && IrbAdapter.question_in(line)
            @ltype = @continue = @code_block_open = nil
            @indent = 0
          end
          line
        end
      end

      # The same from IRB 1.7, where the method is first the lexer's and then the console's.
      module Termination
        def single_line_command?(code) = !IrbAdapter.question_in(code).nil? || super
      end

      # Asks questions and watches Ruby input.
      module Evaluation
        def evaluate(code, line, **options)
          question = IrbAdapter.question_in(code, self)
          @girb_asked = !question.nil?
          return IrbAdapter.ask(question, self) if question

          ConsolePrompt.watch(code, @eval_path || irb_path, line) { super }
        end

        def echo?
          !@girb_asked && super
        end
      end

      def self.run_debug_command(context) = ::IRB::ExtendCommandBundle.load_command(:debug).new(context).execute

      ::RubyLex.prepend(Lexing) if WhenDefined.has?("RubyLex", :lex)
      reader = %w[IRB::Irb RubyLex].find { WhenDefined.has?(_1, :single_line_command?) }
      WhenDefined.find(reader).prepend(Termination) if reader
      ::IRB::Context.prepend(Evaluation)
    end
  end
end
