# frozen_string_literal: true

module Girb
  module IrbAdapter
    # For the IRB of Ruby 3.2, which passes each input along as text.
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

      # Asks questions and watches Ruby input.
      module Evaluation
        def evaluate(code, line, **options)
          question = IrbAdapter.question_in(code, self)
          @girb_asked = !question.nil?
          return IrbAdapter.ask(question, self) if question

          IrbAdapter.watch(code, irb_path, line) { super }
        end

        def echo?
          !@girb_asked && super
        end
      end

      ::RubyLex.prepend(Lexing)
      ::IRB::Context.prepend(Evaluation)
    end
  end
end
