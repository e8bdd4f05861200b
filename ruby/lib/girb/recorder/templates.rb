# frozen_string_literal: true

module Girb
  module Recorder
    # Records ERB, by swapping the Ruby that a template compiles to just before it is evaluated.
    module Templates
      UNNAMED = "(erb)"
      # A program may build templates without end.
      LIMIT = 2000

      @rewritten = {}
      @originals = {}.compare_by_identity

      class << self
        def install
          Watch.method_in("/erb.rb", "result", :call) { |point| swap_erb(point.self) }
          Watch.method_in("/erb.rb", "result", :return) { |point| restore_erb(point.self) }
          Watch.method_in("/action_view/template.rb", "compiled_source", :return) do |point|
            swap_view(point.self, point.return_value)
          end
        end

        private

        def swap_erb(erb)
          return if erb.frozen? || @originals.key?(erb.src)
          return unless erb.filename || caller_locations(1, 8).any? { |place| recorded?(place) }

          source = rewrite(erb.src, (erb.filename || UNNAMED).to_s, erb.lineno)
          return unless source

          @originals[source] = erb.src
          erb.instance_variable_set(:@src, source)
        end

        def restore_erb(erb)
          original = @originals[erb.src]
          erb.instance_variable_set(:@src, original) if original
        end

        def swap_view(template, source)
          first_line = template.respond_to?(:offset, true) ? template.send(:offset) : 0
          rewritten = rewrite(source, template.identifier, first_line)
          source.replace(rewritten) if rewritten
        end

        def recorded?(place) = Loader.rewriting_of(place.path)

        def rewrite(source, path, first_line)
          @rewritten.fetch([source, path, first_line]) do |key|
            next if @rewritten.size >= LIMIT

            absolute = path == UNNAMED ? nil : File.expand_path(path)
            rewritten, = Channel.ask("template", path, absolute, first_line, source)
            @rewritten[key.map(&:dup)] = rewritten&.force_encoding(source.encoding)
          end
        end
      end
    end
  end
end
