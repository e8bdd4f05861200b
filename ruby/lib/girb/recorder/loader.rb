# frozen_string_literal: true

require_relative "channel"
require_relative "highlight"
require_relative "line_coverage"
require_relative "pinned"
require_relative "relabel"
require_relative "rewritings"
require_relative "segments"
require_relative "watch"

module Girb
  module Recorder
    # Swaps each recorded file's bytecode for that of its rewritten source. Ruby compiles the original
    # first, so its warnings and syntax errors stay as they were, and so does Bootsnap's cache.
    module Loader
      using Pinned

      BYTECODE = Pinned::BYTECODE
      REQUIRED = "<top (required)>"
      MAIN = "<main>"
      UTF_8 = Encoding::UTF_8
      # Coverage must not count the rewritten code. Ruby 3.4 counts what Prism compiles from a string.
      # Later Rubies count any, in counters that compiling the original again pushes aside.
      COMPILE_UNCOUNTED = (BYTECODE.method(:compile_parsey) if RUBY_VERSION.start_with?("3.4"))
      REPLACES_COUNTERS = RUBY_VERSION >= "3.5"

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
          @expanded = {}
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

          @loading.girb_store(path.girb_b, true)
          @expanded.girb_store(path.girb_b, File.girb_expand_path(path)) unless path.girb_b.girb_start_with?("/")
          nil
        end

        # An `eval` can have the same label and path as a file, hence the other conditions.
        def compiled(bytecode)
          label = bytecode.girb_label
          if label.girb_eql?(REQUIRED)
            @loading.girb_delete(bytecode.girb_path.girb_b) ? replacement(bytecode) : bytecode
          elsif @awaits_main && label.girb_eql?(MAIN)
            (Kernel.girb_caller_locations(2, 1) || []).size == 0 ? main(bytecode) : bytecode
          else
            bytecode
          end
        end

        # From Ruby 3.4, a syntax error in the main script does not reach `at_exit`.
        def syntax_error
          Recorder.quietly { BYTECODE.girb_compile_file($0) } if @awaits_main && File.girb_file?($0)
          nil
        rescue SyntaxError => e
          e
        end

        # The program may have changed directory since it tried to load the file.
        def unparsed_file(path) = @expanded.girb_fetch(path.girb_b, nil) || File.girb_expand_path(path)

        private

        # Only saves asking: the core decides.
        def candidate?(path) = @libraries || path.girb_b.girb_start_with?(*@roots)

        def main(bytecode)
          @awaits_main = false
          @roots = Channel.ask("main", bytecode.girb_absolute_path) || @roots
          replacement(bytecode)
        end

        def replacement(original)
          path = original.girb_absolute_path
          bytecode = (Recorder.sheltered { rewrite(original) } if path ? candidate?(path) : true) || original
          Watch.loaded(bytecode)
          bytecode
        end

        def rewrite(original)
          path = original.girb_path
          wants_coverage = LineCoverage.wanted? && "1"
          code, insertions, arms, places = Channel.ask("file", path, original.girb_absolute_path, wants_coverage)
          return unless code

          bytecode = Recorder.quietly { compile(code.girb_force_encoding(UTF_8), original, wants_coverage) }
          Rewritings.add(path, code, insertions, wants_coverage && COMPILE_UNCOUNTED && :parsey)
          LineCoverage.add(path, places) if wants_coverage
          Segments::UNSAMPLED.girb_fill(true, *arms.girb_unpack("L<2"))
          Highlight.install
          Relabel.call(bytecode, original.girb_label)
        rescue SyntaxError, StandardError
          Channel.tell("unrecorded", path)
          nil
        end

        def compile(code, original, wants_coverage)
          arguments = [code, original.girb_path, original.girb_absolute_path, 1]
          return COMPILE_UNCOUNTED.girb_call(*arguments) if wants_coverage && COMPILE_UNCOUNTED

          bytecode = BYTECODE.girb_compile(*arguments)
          BYTECODE.girb_compile_file(original.girb_path) if wants_coverage && REPLACES_COUNTERS
          bytecode
        end
      end
    end
  end
end
