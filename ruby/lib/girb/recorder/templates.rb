# frozen_string_literal: true

require_relative "channel"
require_relative "pinned"
require_relative "rewritings"
require_relative "watch"

module Girb
  module Recorder
    # Records ERB and the templates of Action View and Tilt, and config.ru, by swapping the Ruby that each
    # compiles to just before it is evaluated.
    module Templates
      using Pinned

      UNNAMED = "(erb)"
      # A program may build templates without end.
      LIMIT = 2000
      ZEROS = ("0" * 20).freeze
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
          Watch.method_in("/rack/builder.rb", "new_from_string", :call, purpose: "recording config.ru") do |point|
            swap_rackup(Watch.argument(point), Watch.argument(point, 1))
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

        # The name of a view's method ends in its object id, so each reload would make it a new source.
        def swap_view(template, code)
          first_line = code.girb_start_with?(MAGIC_COMMENT) ? -1 : 0
          id = template.girb___id__.girb_to_s
          own = "_#{id}("
          common = "_#{ZEROS.girb_byteslice(0, id.girb_bytesize)}("
          path = template.girb_instance_variable_get(:@identifier)
          rewritten = rewrite(exchange(code, own, common), path, first_line)
          code.girb_replace(Rewritings.vary(rewritten, exchange(rewritten, common, own))) if rewritten
        end

        def exchange(code, old, new)
          copy = code.girb_b
          place = copy.girb_byteindex(old)
          copy.girb_bytesplice(place, old.girb_bytesize, new) if place
          copy.girb_force_encoding(code.girb_encoding)
        end

        # Rack evaluates the text of a config.ru.
        def swap_rackup(code, path)
          rewritten = !code.girb_frozen? && File.girb_file?(path) && rewrite(code, path, 1)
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
