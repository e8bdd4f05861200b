# frozen_string_literal: true

require_relative "channel"
require_relative "pinned"
require_relative "rewritings"
require_relative "watch"

module Girb
  module Recorder
    # Records ERB and the templates of Action View and Tilt, by swapping the Ruby that a template compiles to just
    # before it is evaluated.
    module Templates
      using Pinned

      UNNAMED = "(erb)"
      # A program may build templates without end.
      LIMIT = 2000
      # Action View may put this line before a template's first.
      MAGIC_COMMENT = "# frozen_string_literal: true\n"

      @rewritten = {}
      @originals = {}.compare_by_identity

      class << self
        def install
          Watch.method_in("/erb.rb", "result", :call) { |point| swap_erb(point.girb_self) }
          Watch.method_in("/erb.rb", "result", :return) { |point| restore_erb(point.girb_self) }
          Watch.method_in("/action_view/template.rb", "compiled_source", :return) do |point|
            swap_view(point.girb_self, point.girb_return_value)
          end
          Watch.method_in("/tilt/template.rb", "bind_compiled_method", :call) do |point|
            swap_tilt(point.girb_self, point.girb_binding)
          end
        end

        private

        def swap_erb(erb)
          code, name, line = %i[@src @filename @lineno].girb_map { |it| erb.girb_instance_variable_get(it) }
          return if erb.girb_frozen? || @originals.girb_fetch(code, nil)
          return unless name || Kernel.girb_caller_locations(1, 12).girb_any? { Rewritings.of_path(_1.girb_path) }

          rewritten = rewrite(code, name || UNNAMED, line)
          return unless rewritten

          @originals.girb_store(rewritten, code)
          erb.girb_instance_variable_set(:@src, rewritten)
        end

        def restore_erb(erb)
          original = @originals.girb_fetch(erb.girb_instance_variable_get(:@src), nil)
          erb.girb_instance_variable_set(:@src, original) if original
        end

        def swap_view(template, code)
          first_line = code.girb_start_with?(MAGIC_COMMENT) ? -1 : 0
          rewritten = rewrite(code, template.girb_instance_variable_get(:@identifier), first_line)
          code.girb_replace(rewritten) if rewritten
        end

        # Slim, Haml and Sinatra's views. `offset` counts the lines that Tilt puts before the template's.
        def swap_tilt(template, frame)
          code, offset = %i[method_source offset].girb_map { |it| frame.girb_local_variable_get(it) }
          file, line = %i[@file @line].girb_map { |it| template.girb_instance_variable_get(it) }
          rewritten = file && rewrite(code, file, line - offset)
          code.girb_replace(rewritten) if rewritten
        end

        def rewrite(code, path, first_line)
          key = Channel.list([path, first_line, code])
          @rewritten.girb_fetch(key) do
            next if @rewritten.girb_size >= LIMIT

            absolute = path.girb_eql?(UNNAMED) ? nil : File.girb_expand_path(path)
            rewritten, insertions = Channel.ask("template", path, absolute, first_line, code)
            Rewritings.add(nil, rewritten, insertions) if rewritten
            @rewritten.girb_store(key, rewritten&.girb_force_encoding(code.girb_encoding))
          end
        end
      end
    end
  end
end
