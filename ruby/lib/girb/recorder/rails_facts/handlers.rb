# frozen_string_literal: true

require_relative "../errors"
require_relative "../facts"
require_relative "../log"
require_relative "../pinned"
require_relative "../watch"
require_relative "declarations"

module Girb
  module Recorder
    module RailsFacts
      # The exceptions that never reach a test, and what in Rails took each.
      module Handlers
        using Pinned

        PURPOSE = "explaining handled exceptions"
        RESCUABLE = "/active_support/rescuable.rb"
        # So many of the latest exceptions are described, in case the project's own `rescue` took them.
        LATEST = 12
        BACKTRACE_LINES = 150

        class << self
          def install
            Watch.method_in(RESCUABLE, "rescue_from", :return, purpose: PURPOSE) do |point|
              Declarations.note(point.girb_self, Facts.local(point, :with))
            end
            Watch.method_in("/rails/application.rb", "initialize!", :call) { @is_rails = true }
            Watch.method_in(RESCUABLE, "find_rescue_handler", :return, purpose: PURPOSE) do |point|
              handler = point.girb_return_value
              declared(Facts.local(point, :exception), point.girb_self, handler) if handler
            end
            Watch.method_in("/active_support/error_reporter.rb", "report", :call, purpose: PURPOSE) do |point|
              handled(Facts.local(point, :error), :reported) if Facts.local(point, :handled)
            end
            Facts::SOURCES << proc { |objects, is_failure| is_failure ? describe_latest(objects) : [] }
          end

          def handled(error, how)
            Log.fact { Facts.list(:handled, describe(error), how, nil) } if error.girb_is_a?(Exception)
          end

          private

          # Rails' own handlers have no line, and pass the exception on.
          def declared(error, owner, handler)
            Log.fact do
              places = owner.girb_ancestors.girb_map { |type| Declarations.of(type, handler) }
              place = places.girb_select { |it| it }[0]
              Facts.list(:handled, describe(error), :declared, place) if place
            end
          end

          def describe_latest(objects)
            return [] unless @is_rails

            errors = objects.girb_select { |object| object.girb_is_a?(StandardError) }
            errors[0, LATEST].girb_map { |error| Facts.list(:raised, describe(error)) }
          end

          def describe(error)
            Facts.list(*Errors.with_causes(error).girb_map do |each|
              classes, message, name, _, names, backtrace = Errors.details(each)
              lists = [classes, names, backtrace[0, BACKTRACE_LINES]].girb_map do |lines|
                Facts.text(lines.girb_join("\n"))
              end
              Facts.list(*Errors.subjects_of(each), Facts.text(message), Facts.text(name), *lists)
            end)
          end
        end
      end
    end
  end
end
