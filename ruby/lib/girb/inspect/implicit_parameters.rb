# frozen_string_literal: true

require_relative "../paths"

module Girb
  # A block's `it`, `_1` and `_2`, which `eval` does not see.
  module ImplicitParameters
    NUMBERED = /\A_[1-9]\z/
    MENTION = /\b(?:it|_[1-9])\b/n
    UNREADABLE = "Ruby 3.4 gives no way to read `it`. Name the block's parameter, or use `_1`."
    # Only Ruby 3.4 has `it` and cannot read it.
    HIDES_IT = RUBY_VERSION.start_with?("3.4.")

    class << self
      # By name.
      def of(binding)
        binding.instance_variable_get(:@girb_implicit_parameters) || read(binding)
      end

      # From Ruby 4.0 a binding loses them when it gains a variable, so they are read before that.
      def keep(binding, from: binding)
        values = of(from)
        binding.instance_variable_set(:@girb_implicit_parameters, values) unless values.empty?
      end

      # The code, with a local variable of the binding in the place of each that it reads.
      def substituted(code, binding)
        keep(binding)
        values = of(binding)
        return code if values.empty? || !code.b.match?(MENTION)

        lines = code.lines
        nodes_of(code).select { _1.type == :VCALL && values.key?(_1.children.first) }.reverse_each do |node|
          name = node.children.first
          binding.local_variable_set("__girb_#{name}", values[name])
          lines[node.first_lineno - 1].bytesplice(node.first_column, 0, "__girb_")
        end
        lines.join
      end

      # Whether the binding is in a block whose `it` cannot be read.
      def hides_it?(binding)
        file, line = binding.source_location
        return false unless HIDES_IT && Original::File.file?(file = Paths.absolute(file))

        scopes = nodes_of(Original::File.read(file)).select { _1.type == :SCOPE }
        block = scopes.reverse.find { line.between?(_1.first_lineno, _1.last_lineno) }
        # Its `it` is a variable with no name.
        !block.nil? && family_of(block).any? { _1.type == :DVAR && _1.children == [nil] } &&
          block.children.first.first(1) == [nil]
      end

      private

      def read(binding)
        if binding.respond_to?(:implicit_parameters)
          binding.implicit_parameters.to_h { |name| [name, binding.implicit_parameter_get(name)] }
        else
          binding.local_variables.grep(NUMBERED).to_h { |name| [name, binding.local_variable_get(name)] }
        end
      end

      # In the order of the text.
      def nodes_of(code)
        verbose = $VERBOSE
        $VERBOSE = nil
        family_of(RubyVM::AbstractSyntaxTree.parse(code)).sort_by.with_index do |node, index|
          [node.first_lineno, node.first_column, index]
        end
      rescue SyntaxError
        []
      ensure
        $VERBOSE = verbose
      end

      def family_of(node) = [node, *node.children.grep(RubyVM::AbstractSyntaxTree::Node).flat_map { family_of(_1) }]
    end
  end
end
