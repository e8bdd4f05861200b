# frozen_string_literal: true

module Girb
  module Debugger
    # Reads expressions in a frame. `Binding#eval` would compile them again at every hit, which is
    # what makes a conditional breakpoint slow. They are compiled once, and handed the locals that they name.
    class Sampler
      # These mean something only in the frame itself.
      FRAME_BOUND = /\b(?:_\d|it|yield|super|binding|block_given|local_variables|eval|__method__)\b|\$[~&`'+\d_]/
      INSTANCE_EXEC = BasicObject.instance_method(:instance_exec)

      # `first_binding` gives the variables and the constants, which are the same at every hit of a line.
      def initialize(sources, first_binding)
        @sources = sources
        code = sources.join("\n")
        return if code.match?(FRAME_BOUND)

        words = code.scan(/(?<![[:word:]])(?<!(?<!\.)\.)[@[:alpha:]_][[:word:]]*/).uniq
        locals = first_binding.local_variables.map(&:name) & words
        @needs_self = (words - locals - %w[nil true false]).any?
        @reader = first_binding.eval(source_for(locals), Probe::Evaluation::FILE)
      rescue SyntaxError
        # The core checks the syntax of the newest Ruby. On an older one, each sample shows the error.
        @reader = nil
      end

      def call(binding)
        return @sources.map { evaluate(_1, binding) } unless @reader
        return @reader.call(binding, Samples::Raised) unless @needs_self

        INSTANCE_EXEC.bind_call(binding.receiver, binding, Samples::Raised, &@reader)
      end

      private

      def source_for(locals)
        reads = locals.map { "#{_1} = girb_binding.local_variable_get(:#{_1})" }
        values = @sources.map { "begin; (#{_1}\n); rescue ::Exception => girb_error; girb_raised.new(girb_error); end" }
        "->(girb_binding, girb_raised; #{["girb_error", *locals].join(", ")}) { #{reads.join("; ")}\n" \
          "[#{values.join(", ")}] }"
      end

      def evaluate(source, binding)
        binding.eval(source, Probe::Evaluation::FILE)
      rescue Exception => e
        Samples::Raised.new(e)
      end
    end
  end
end
