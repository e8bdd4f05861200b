# frozen_string_literal: true

require_relative "relabel"
require_relative "watch"

module Girb
  module Recorder
    # Swaps each recorded file's bytecode for that of its rewritten source. Ruby compiles the original
    # first, so its warnings and syntax errors stay as they were, and so does Bootsnap's cache.
    module Loader
      BYTECODE = RubyVM::InstructionSequence
      REQUIRED = "<top (required)>"
      MAIN = "<main>"

      # Ruby passes all the bytecode that it compiles through this, that of the main script too.
      module Translation
        def translate(bytecode) = Loader.compiled(bytecode)
      end

      # Bootsnap prepends a `load_iseq` that does not call `super`, so ours must go in front again.
      module StayInFront
        def prepend(*)
          super
          super(Loader.interceptor)
        end
      end

      class << self
        def install(root, libraries:)
          @roots = [File.join(root, "")]
          @libraries = libraries
          @loading = {}
          @rewritten = {}
          @awaits_main = true
          BYTECODE.singleton_class.prepend(Translation, interceptor)
          BYTECODE.singleton_class.singleton_class.prepend(StayInFront)
        end

        def interceptor
          Module.new do
            def load_iseq(path) = Loader.loading(path, defined?(super) && super)
          end
        end

        def loading(path, cached)
          return replacement(cached) if cached

          @loading[path.b] = true
          nil
        end

        # An `eval` can have the same label and path as a file, hence the other conditions.
        def compiled(bytecode)
          case bytecode.label
          when REQUIRED then @loading.delete(bytecode.path.b) ? replacement(bytecode) : bytecode
          when MAIN then @awaits_main && caller_locations(2, 1).to_a.empty? ? main(bytecode) : bytecode
          else bytecode
          end
        end

        # From Ruby 3.4, a syntax error in the main script does not reach `at_exit`.
        def syntax_error
          Loader.quietly { BYTECODE.compile_file($0) } if @awaits_main && File.file?($0)
          nil
        rescue SyntaxError => e
          e
        end

        # Only saves asking: the core decides.
        def candidate?(path) = @libraries || path.b.start_with?(*@roots)

        # The rewritten source of a recorded file, and where it has insertions.
        def rewriting_of(path) = @rewritten[path.b]

        private

        def main(bytecode)
          @awaits_main = false
          @roots = Channel.ask("main", bytecode.absolute_path) || @roots
          replacement(bytecode)
        end

        def replacement(original)
          path = original.absolute_path
          bytecode = (rewrite(original) if path.nil? || candidate?(path)) || original
          Watch.loaded(bytecode)
          bytecode
        end

        # Until Ruby 3.4, code that is compiled from a string is not counted.
        def loses_coverage? = RUBY_VERSION < "3.4" && defined?(::Coverage.running?) && ::Coverage.running?

        def rewrite(original)
          source, insertions = Channel.ask("file", original.path, original.absolute_path)
          return unless source

          source.force_encoding(Encoding::UTF_8)
          bytecode = quietly { BYTECODE.compile(source, original.path, original.absolute_path, 1) }
          @rewritten[original.path.b] = [source, insertions]
          Channel.tell("uncounted") if loses_coverage?
          Relabel.call(bytecode, original.label)
        rescue SyntaxError, StandardError
          Channel.tell("unrecorded", original.path)
          nil
        end
      end

      def self.quietly
        verbose = $VERBOSE
        $VERBOSE = nil
        yield
      ensure
        $VERBOSE = verbose
      end
    end
  end
end
