# frozen_string_literal: true

module Girb
  module Debugger
    # Makes the code that runs at each hit. `Binding#eval` would compile the expressions every time, which is
    # what makes a conditional breakpoint slow. Here they are compiled once, and handed the locals that they name.
    class Sampler
      # These mean something only in the frame itself.
      FRAME_BOUND = /\b(?:_\d|it|yield|super|binding|block_given|local_variables|eval|__method__)\b|\$[~&`'+\d_]/
      # Any name but that of a method with a receiver.
      NAME = /(?<![[:word:]])(?<!(?<!\.)\.)[@[:alpha:]_][[:word:]]*/
      RESCUE = "rescue ::Exception => girb_error; girb_raised.new(girb_error)"
      INSTANCE_EXEC = BasicObject.instance_method(:instance_exec)

      def initialize(expressions, condition, samples)
        @expressions = expressions
        @condition = condition
        @samples = samples
        code = [*expressions, *condition].join("\n")
        @frame_bound = code.match?(FRAME_BOUND)
        @names = code.scan(NAME).uniq - %w[nil true false]
      end

      # A lambda that records a sample from a binding like this one, and returns the condition's value.
      def for(binding, only_this_one: false)
        sample = compiled_for(binding, only_this_one)
        Probe::OnRails.application ? ->(frame) { Probe::OnRails.read_only { sample.call(frame) } } : sample
      end

      # The locals that a sample reads, if it needs nothing else of its frame.
      def only_locals(binding)
        names = @names.map(&:to_sym)
        names if !@frame_bound && (names - binding.local_variables).empty?
      end

      private

      def compiled_for(binding, only_this_one)
        return in_frame if @frame_bound

        # The code is a closure of this binding, and is handed the locals only of another.
        sample = compile(binding, only_this_one ? [] : binding.local_variables.map(&:name) & @names) { "(#{_1}\n)" }
        return sample if only_locals(binding)

        ->(frame) { INSTANCE_EXEC.bind_call(frame.receiver, frame, &sample) }
      rescue SyntaxError
        # The core checks the syntax of the newest Ruby. On an older one, each sample shows the error.
        in_frame
      end

      def in_frame
        compile(TOPLEVEL_BINDING.dup, []) { "girb_samples.evaluate(#{_1.inspect}, girb_frame)" }
      end

      # The block turns an expression into the code that evaluates it.
      def compile(binding, locals)
        attempt = ->(code) { "begin; #{yield code}; #{RESCUE}; end" }
        # Ruby caches these calls, and not those of a `case`.
        immediate = Samples::IMMEDIATE.map { "::#{_1} === girb_value" }.join(" || ")
        values = @expressions.each_with_index.map do |code, column|
          "(girb_value = #{attempt.call(code)}; #{immediate} ? girb_value : " \
            "girb_samples.text_for(girb_value, #{column}))"
        end
        row = values.one? ? "girb_batch << #{values.first}" : "girb_batch.push(#{values.join(", ")})"
        source = <<~RUBY
          ->(girb_samples, girb_batch, girb_raised) do
            ->(girb_frame; #{["girb_value", "girb_error", *locals].join(", ")}) do
              #{locals.map { "#{_1} = girb_frame.local_variable_get(:#{_1})" }.join("; ")}
              girb_samples.absorb_batch if (#{row}).size >= #{Samples::BATCH_VALUES}
              #{@condition ? attempt.call(@condition) : "nil"}
            end
          end
        RUBY
        binding.eval(source, Probe::Evaluation::FILE).call(@samples, @samples.batch, Samples::Raised)
      end
    end
  end
end
