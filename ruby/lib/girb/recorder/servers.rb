# frozen_string_literal: true

require_relative "error_page"
require_relative "pinned"
require_relative "requests"
require_relative "watch"

module Girb
  module Recorder
    # Where requests enter and leave Rack applications, and where frameworks turn an exception into a response.
    module Servers
      using Pinned

      PURPOSE = "explaining a server's requests"
      # Each takes Rack's environment and returns its response. Under any other server one of the last three runs.
      ENTRANCES = {
        "/puma/configuration.rb" => "call", "/rails/engine.rb" => "call", "/sinatra/base.rb" => "call!",
        "/rack/content_length.rb" => "call"
      }.freeze
      WEBRICK = %w[/rackup/handler/webrick.rb /rack/handler/webrick.rb].freeze
      # A request that a test tool or a script has made up has neither.
      SERVER_KEYS = %w[SERVER_SOFTWARE protocol.http.request].freeze

      class << self
        def install
          ENTRANCES.each { |file, name| watch_rack(file, name) }
          WEBRICK.each { |file| watch_webrick(file) }
          Watch.method_in("/rack/show_exceptions.rb", "dump_exception", :call, purpose: PURPOSE) do |point|
            Requests.current&.error = Watch.argument(point)
          end
          Watch.method_in("/sinatra/base.rb", "handle_exception!", :call, purpose: PURPOSE) do |point|
            Requests.current&.error = Watch.argument(point)
          end
          ErrorPage.install
        end

        private

        def watch_rack(file, name)
          Watch.method_in(file, name, :call, purpose: PURPOSE) do |point|
            Requests.entered { verb_and_path(Watch.argument(point)) }
          end
          Watch.method_in(file, name, :return) do |point|
            response = point.girb_return_value
            Requests.left(response.girb_is_a?(Array) ? number(response[0]) : nil)
          end
        end

        # It keeps the environment and the response to itself.
        def watch_webrick(file)
          Watch.method_in(file, "service", :call, purpose: PURPOSE) do |point|
            request = Watch.argument(point)
            Requests.entered { %i[@request_method @path].girb_map { request.girb_instance_variable_get(_1) } }
          end
          Watch.method_in(file, "service", :return) do |point|
            status = point.girb_binding.girb_local_variable_get(:status)
            Requests.left(status && number(status))
          end
        end

        def number(status) = status.girb_is_a?(Integer) ? status : 0

        # The query may hold secrets, and is left out.
        def verb_and_path(env)
          return unless env.girb_is_a?(Hash) && SERVER_KEYS.girb_any? { |key| env.girb_fetch(key, nil) }

          verb, *parts = %w[REQUEST_METHOD SCRIPT_NAME PATH_INFO].girb_map { |key| env.girb_fetch(key, nil) || "" }
          [verb, parts[0].girb_b.girb_append(parts[1].girb_b)]
        end
      end
    end
  end
end
