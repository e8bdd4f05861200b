# frozen_string_literal: true

module Girb
  module Recorder
    # error_highlight finds the failing node by parsing the file again, which fits only the original
    # bytecode. This finds it in the rewritten source, and takes the insertions out of the result.
    module Highlight
      def self.install
        ErrorHighlight.singleton_class.prepend(self) if defined?(ErrorHighlight)
      end

      def spot(error, **options)
        return super unless Exception === error

        place = options[:backtrace_location] || error.backtrace_locations&.first
        source, insertions = Loader.rewriting_of(place.path) if Thread::Backtrace::Location === place
        return super unless source

        node = Highlight.node_at(place, source)
        found = node && super(node, **Highlight.node_options(error, options))
        found && Highlight.restore(found, source, insertions.unpack("L<*").each_slice(2))
      end

      class << self
        def node_options(error, options)
          point_type = options.fetch(:point_type, :name)
          return { point_type: } if options[:backtrace_location]
          return { point_type: :args } if TypeError === error || ArgumentError === error

          { point_type:, name: NameError === error ? error.name : nil }
        end

        def node_at(place, source)
          id = RubyVM::AbstractSyntaxTree.node_id_for_backtrace_location(place)
          return prism_node(place, source, id) if RUBY_DESCRIPTION.include?("+PRISM")

          nodes = [Loader.quietly { RubyVM::AbstractSyntaxTree.parse(source, keep_script_lines: true) }]
          nodes.each do |node|
            return node if node.node_id == id

            nodes.concat(node.children.grep(RubyVM::AbstractSyntaxTree::Node))
          end
          nil
        end

        def restore(spot, source, insertions)
          lines = without(insertions, source.b).force_encoding(spot[:snippet].encoding).lines
          first, last = spot.values_at(:first_lineno, :last_lineno)
          spot.merge(
            first_column: original_column(source, insertions, first, spot[:first_column]),
            last_column: original_column(source, insertions, last, spot[:last_column]),
            snippet: "#{lines[(first - 1)...last].join.delete_suffix("\n")}\n",
            script_lines: lines
          )
        end

        private

        def prism_node(place, source, id)
          return unless place.absolute_path

          require "prism"
          Prism.parse(source).value.breadth_first_search { |node| node.node_id == id } if Prism::VERSION >= "1.0.0"
        end

        def without(insertions, bytes)
          insertions.reverse_each { |offset, length| bytes[offset, length] = "" }
          bytes
        end

        def original_column(source, insertions, line, column)
          start = source.b.lines.first(line - 1).sum(&:bytesize)
          column - insertions.sum { |offset, length| offset < start ? 0 : (start + column - offset).clamp(0, length) }
        end
      end
    end
  end
end
