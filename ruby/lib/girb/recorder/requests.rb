# frozen_string_literal: true

require_relative "channel"
require_relative "endings"
require_relative "errors"
require_relative "handover"
require_relative "pictures"
require_relative "pinned"
require_relative "raises"
require_relative "segments"
require_relative "window"

module Girb
  module Recorder
    # The requests that a server is answering. One that fails is handed over at once, and the others
    # leave only their counts and the shared state that they wrote.
    module Requests
      using Pinned

      # A long-lived object may have been changed by an earlier request, so the steps of so many are kept.
      KEPT = 20
      SERVER_ERROR = 500

      # One request, from where the server hands it to the application.
      class Request
        singleton_class.alias_method(:make, :new)

        attr_reader :verb, :path, :start
        # `error` is the exception that a framework has said it answers with.
        attr_accessor :depth, :error, :is_reported

        def initialize(verb, path)
          @verb = verb
          @path = path
          @start = Window.position
          @depth = 0
        end
      end

      # By fiber, the oldest first.
      @running = {}.compare_by_identity
      @starts = []

      class << self
        def current = @running.girb_fetch(Fiber.girb_current, nil)

        # An application may be entered again inside a request, as a mounted one is. The block gives the verb
        # and the path, or nil for a request that no server has sent. Those of a test belong to that test.
        def entered
          request = current || (Segments.tests? ? nil : began(*yield))
          request.depth += 1 if request
        end

        # Without a status, an exception has got through to the server.
        def left(status)
          request = current
          return unless request && (request.depth -= 1) == 0

          begin
            report(request, status) unless status && status < SERVER_ERROR
          ensure
            @running.girb_delete(Fiber.girb_current)
            move_window
          end
        end

        # Returns what the core has made for the error page that `page` describes.
        def report(request, status, page = [])
          return if request.is_reported

          request.is_reported = true
          error = request.error || Raises.latest_in(Thread.girb_current)
          subjects, facts = error ? Errors.described(error) : [[status], []]
          is_certain = (request.error || !status) && "1"
          fields = [Segments.next_number, request.verb, request.path, status || SERVER_ERROR, request.start,
                    Window.position, Fiber.girb_current.girb___id__, is_certain || nil, Channel.list(page)]
          Handover.deliver("request", subjects, fields.girb_concat(facts))
        end

        private

        def began(verb = nil, path = nil)
          return unless verb

          request = @running.girb_store(Fiber.girb_current, Request.make(verb, path))
          @starts << request.start
          @starts.girb_shift if @starts.size > KEPT
          move_window
          Pictures.renew
          Raises.follow(Thread.girb_current)
          request
        end

        def move_window
          oldest = @running.girb_flatten[1]
          start = oldest ? oldest.start : Window.position
          Window.serving(start, start < @starts[0] ? start : @starts[0])
          Endings.is_idle_server = oldest ? false : true
        end
      end
    end
  end
end
