# frozen_string_literal: true

require_relative "../facts"
require_relative "../log"
require_relative "../pinned"
require_relative "../watch"
require_relative "handlers"

module Girb
  module Recorder
    module RailsFacts
      # Where each action began, and what it or an error page answered.
      module Responses
        using Pinned

        PURPOSE = "following responses"
        METAL = "/action_controller/metal.rb"
        PAGES = "/action_dispatch/middleware"

        class << self
          def install
            # The class has a method of the same name.
            Watch.method_in(METAL, "dispatch", :call, purpose: PURPOSE) do |point|
              Log.fact { Facts.list(:action) } unless point.girb_self.girb_is_a?(Module)
            end
            Watch.method_in(METAL, "dispatch", :return, purpose: PURPOSE) do |point|
              answer = point.girb_return_value
              next if !answer || point.girb_self.girb_is_a?(Module)

              responded(Facts.needed(point.girb_self, :@_request), answer[0])
            end
            %w[debug show].girb_each do |name|
              Watch.method_in("#{PAGES}/#{name}_exceptions.rb", "render_exception", :return,
                              purpose: PURPOSE) do |point|
                shown(point, point.girb_return_value) if point.girb_return_value
              end
            end
          end

          private

          def shown(point, answer)
            Handlers.handled(Facts.needed(Facts.local(point, :wrapper), :@exception), :page)
            responded(Facts.local(point, :request), answer[0])
          end

          def responded(request, status)
            environment = Facts.needed(request, :@env)
            verb, path = %w[action_dispatch.original_request_method action_dispatch.original_path]
                         .girb_map { |key| environment.girb_fetch(key, nil) }
            verb ||= environment.girb_fetch("REQUEST_METHOD", nil)
            path ||= environment.girb_fetch("PATH_INFO", nil)
            Log.fact { Facts.list(:response, Facts.text(verb), Facts.text(path), status) }
          end
        end
      end
    end
  end
end
