# frozen_string_literal: true

require_relative "pinned"
require_relative "rewritings"

module Girb
  module Recorder
    # error_highlight finds the failing node by parsing the file again, which fits only the original
    # bytecode. This finds it in the rewritten source, and takes the insertions out of the result.
    # It runs only in error_highlight's place, and like it uses Ruby's methods as the program left them.
    module Highlight
      using Pinned

      PARSES_WITH_PRISM = RUBY_DESCRIPTION.include?("+PRISM")

      def spot(error, **options)
        # Rails parses a template's code itself, and asks about a node.
        return Highlight.restore(super) unless Exception === error

        place = options[:backtrace_location] || error.backtrace_locations&.first
        code, _insertions, parser = Rewritings.of_path(place.path) if Thread::Backtrace::Location === place
        return super unless code

        uses_prism = PARSES_WITH_PRISM && parser != :parsey
        Highlight.ignoring_errors { super } if uses_prism && !defined?(::Prism)
        node = uses_prism ? Highlight.prism_node(place, code) : Highlight.parsed_node(place, code)
        node && Highlight.restore(super(node, **Highlight.node_options(error, options)), code)
      end

      class << self
        # It loads after the recorder.
        def install
          return if @is_installed

          @is_installed = defined?(::ErrorHighlight.spot)
          ::ErrorHighlight.girb_singleton_class.girb_prepend(self) if @is_installed
        end

        # error_highlight loads Prism where it would have, whatever it then makes of the original file.
        def ignoring_errors
          yield
        rescue StandardError
          nil
        end

        def node_options(error, options)
          point_type = options.fetch(:point_type, :name)
          return { point_type: } if options[:backtrace_location]
          return { point_type: :args } if TypeError === error || ArgumentError === error

          { point_type:, name: NameError === error ? error.name : nil }
        end

        def prism_node(place, code)
          return unless place.absolute_path && defined?(::Prism) && ::Prism::VERSION >= "1.0.0"

          id = RubyVM::AbstractSyntaxTree.node_id_for_backtrace_location(place)
          ::Prism.parse(code).value.breadth_first_search { |node| node.node_id == id }
        end

        def parsed_node(place, code)
          id = RubyVM::AbstractSyntaxTree.node_id_for_backtrace_location(place)
          nodes = [Recorder.quietly { RubyVM::AbstractSyntaxTree.parse(code, keep_script_lines: true) }]
          nodes.each do |node|
            return node if node.node_id == id

            nodes.concat(node.children.grep(RubyVM::AbstractSyntaxTree::Node))
          end
          nil
        end

        def restore(spot, code = spot && spot[:script_lines]&.join)
          code, insertions = Rewritings.of_code(code) if spot && code
          return spot unless insertions

          lines = Rewritings.original(code, insertions).force_encoding(spot[:snippet].encoding).lines
          first, last = spot.values_at(:first_lineno, :last_lineno)
          spot.merge(
            first_column: Rewritings.original_column(code, insertions, first, spot[:first_column]),
            last_column: Rewritings.original_column(code, insertions, last, spot[:last_column]),
            snippet: "#{lines[(first - 1)...last].join.delete_suffix("\n")}\n",
            script_lines: lines
          )
        end
      end
    end
  end
end
