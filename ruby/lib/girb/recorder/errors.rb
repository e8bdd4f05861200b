# frozen_string_literal: true

require_relative "caught_errors"
require_relative "channel"
require_relative "loader"
require_relative "messages"
require_relative "pinned"
require_relative "texts"

module Girb
  module Recorder
    # What the core is told about an exception and its causes.
    module Errors
      using Pinned

      CAUSES = 8
      BACKTRACE_LINES = 400

      class << self
        # The subjects and the fields of a message.
        def described(error)
          errors = with_causes(error)
          [[].girb_concat(*errors.girb_map { subjects_of(_1) }), [].girb_concat(*errors.girb_map { facts(_1) })]
        end

        def with_causes(error)
          errors = [error]
          errors << error while errors.size < CAUSES && (error = CaughtErrors.cause_of(error))
          errors
        end

        # The error stands in for a receiver or key that it does not have.
        def subjects_of(error)
          has_receiver = [NameError, KeyError, FrozenError].girb_any? { |type| error.girb_is_a?(type) }
          receiver = attempt(error) { has_receiver ? error.girb_receiver : error }
          [error, receiver, attempt(error) { error.girb_is_a?(KeyError) ? error.girb_key : error }]
        end

        def facts(error) = details(error).girb_map { |it| it.girb_is_a?(Array) ? Channel.list(it) : it }

        def details(error)
          classes = error.girb_class.girb_ancestors.girb_map { |type| Texts.name_of(type) }
          classes[0] = Texts.name_of(error.girb_class)
          name = error.girb_is_a?(NameError) ? Texts.of(error, Shapes::ERROR) : nil
          path = error.girb_is_a?(SyntaxError) ? attempt(nil) { Loader.unparsed_file(error.girb_path) } : nil
          names = name ? attempt([]) { names_near(error) } : []
          [classes, Messages.of(error), name, path, names, texts(backtrace_of(error))]
        end

        def lines(backtrace) = Channel.list(texts(backtrace))

        private

        def texts(backtrace) = (backtrace || [])[0, BACKTRACE_LINES].girb_select { |line| line.girb_is_a?(String) }

        # A wrapper such as Action View's has no backtrace but its own method, which gives that of its cause.
        def backtrace_of(error)
          borrows = error.girb_cause && error.girb_class.girb_instance_method(:backtrace).girb_source_location
          error.girb_backtrace || (backtrace_of(error.girb_cause) if borrows)
        end

        # The names that could have been meant.
        def names_near(error)
          receiver = error.girb_receiver
          names = receiver.girb_methods
          unless error.girb_is_a?(NoMethodError)
            names.girb_concat(receiver.girb_private_methods, Object.girb_constants)
            names.girb_concat(receiver.girb_constants) if receiver.girb_is_a?(Module)
          end
          names.girb_map { |name| name.girb_name }
        end

        def attempt(fallback)
          yield
        rescue StandardError
          fallback
        end
      end
    end
  end
end
