# frozen_string_literal: true

require_relative "../facts"
require_relative "../pinned"
require_relative "../rewritings"

module Girb
  module Recorder
    module RailsFacts
      # The project's line that declared a validation, an association or a handler.
      module Declarations
        using Pinned

        # Reloading declares everything again.
        LIMIT = 20_000
        DEPTH = 40
        RAILS = %r{/lib/(active|action)_[a-z]+/}

        @places = {}

        class << self
          def note(*objects)
            place = declaring_line
            return unless place

            @places.girb_store(key(objects), place)
            @places.girb_shift if @places.girb_size > LIMIT
          end

          def of(*objects)
            path, line = @places.girb_fetch(key(objects), nil)
            Facts.list(Facts.text(path), line) if path
          end

          private

          def key(objects) = objects.girb_map { |object| object.girb___id__ }.girb_pack("q<*")

          # A gem's class may load while a line of the project runs, and is not declared there.
          def declaring_line
            Kernel.girb_caller_locations(1, DEPTH).girb_each do |frame|
              path = frame.girb_path
              return [path, frame.girb_lineno] if Rewritings.of_path(path) && !RAILS.girb_match?(path)
              return nil if frame.girb_label.girb_start_with?("<")
            end
            nil
          end
        end
      end
    end
  end
end
