# frozen_string_literal: true

require_relative "log"
require_relative "messages"
require_relative "pinned"

module Girb
  module Recorder
    # Logs every exception as it is raised.
    module Raises
      using Pinned

      class << self
        def install
          @point = TracePoint.new(:raise) { |point| note(point.girb_raised_exception) }
          @point.enable
        end

        def note(error)
          Log.raised(error)
          Messages.listen_to(error.girb_class)
        end
      end
    end
  end
end
