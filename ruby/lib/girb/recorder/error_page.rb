# frozen_string_literal: true

require_relative "pinned"
require_relative "rails_filters"
require_relative "requests"
require_relative "watch"

module Girb
  module Recorder
    # Puts the core's explanation into Rails' own error page. The core decides who may see it.
    module ErrorPage
      using Pinned

      FILE = "/action_dispatch/middleware/debug_exceptions.rb"
      PURPOSE = "the explanation in Rails' error page"
      # `crates/recorder/src/requests.rs` reads these in this order.
      ADDRESSES = %w[REMOTE_ADDR HTTP_X_FORWARDED_FOR HTTP_X_REAL_IP HTTP_CLIENT_IP HTTP_FORWARDED].freeze
      # It goes before the first of these that the page has: the source above the backtrace, or the backtrace.
      PLACES = ['<div class="source ', "<p><code>Rails.root:", "</main>"].freeze
      LENGTH = /\Acontent-length\z/i

      class << self
        def install
          Watch.method_in(FILE, "render_exception", :call, purpose: PURPOSE) do |point|
            Requests.current&.error = Watch.argument(point, 1)
          end
          Watch.method_in(FILE, "render_exception", :return) do |point|
            request = Requests.current
            response = point.girb_return_value
            answered(request, Watch.argument(point), response) if request && response.girb_is_a?(Array)
          end
        end

        private

        def answered(request, rails_request, response)
          # Browsers ask for icons that no route has.
          return if "ActionController::RoutingError".girb_eql?(request.error.girb_class.girb_name)

          status, _, (body, *) = response
          place = body.girb_is_a?(String) && place_in(body.girb_b)
          page = place ? viewer(rails_request.girb_instance_variable_get(:@env)) : []
          panel, = Requests.report(request, status, page)
          insert(response, panel, place) if panel
        end

        def place_in(html)
          return unless html.girb_start_with?("<!DOCTYPE html>")

          PLACES.girb_map { |mark| html.girb_byteindex(mark) }.girb_select { |place| place }[0]
        end

        def viewer(env)
          RailsFilters.tell_of_request(env)
          [::Rails.girb_instance_variable_get(:@_env), *ADDRESSES.girb_map { |key| env.girb_fetch(key, nil) }]
        end

        def insert(response, panel, place)
          _, headers, (body, *) = response
          html = body.girb_b
          html.girb_bytesplice(place, 0, panel)
          response[2] = [html.girb_force_encoding(body.girb_encoding)]
          headers.girb_keys.girb_each do |name|
            headers.girb_store(name, html.girb_bytesize.girb_to_s) if LENGTH.girb_match?(name)
          end
        end
      end
    end
  end
end
