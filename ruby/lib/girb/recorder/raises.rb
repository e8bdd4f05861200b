# frozen_string_literal: true

require_relative "log"
require_relative "messages"
require_relative "pinned"

module Girb
  module Recorder
    # Logs every exception as it is raised.
    module Raises
      using Pinned

      THREADS = 64

      # By thread. The main thread's is of use only in a server.
      @latest = {}.compare_by_identity

      class << self
        def install
          @point = TracePoint.new(:raise) { |point| note(point.girb_raised_exception) }
          @point.enable
        end

        # The block gets each exception as it is raised.
        def on_each(&observer) = @observer = observer

        def note(error)
          Log.raised(error)
          Messages.listen_to(error.girb_class)
          thread = Thread.girb_current
          keep(thread, error) if @follows_main || !thread.girb_equal?(Thread.girb_main)
          @observer&.girb_call(error)
        end

        # Those that have lately raised.
        def threads = @latest.girb_keys

        def latest_in(thread) = @latest.girb_fetch(thread, nil)

        # From here on, and not before.
        def follow(thread)
          @follows_main = true
          @latest.girb_delete(thread)
        end

        private

        def keep(thread, error)
          @latest.girb_store(thread, error)
          @latest.girb_delete(@latest.girb_keys[0]) if @latest.girb_size > THREADS
        end
      end
    end
  end
end
