# frozen_string_literal: true

require_relative "channel"
require_relative "pinned"
require_relative "shapes"
require_relative "texts"

module Girb
  module Recorder
    # An exception's message, without running code to get it. Where a class has its own `message`, the
    # recorder overhears what that says when Ruby or a test framework asks.
    module Messages
      using Pinned
      using Shapes

      LENGTH = 4000
      OVERHEARD = 64
      # A server may fail without end, and an exception can hold all that its request made.
      REPORTED = 64
      INSPECTS_RECEIVER = RUBY_VERSION < "3.3"

      @classes = {}.compare_by_identity
      @overheard = []
      @reported = {}.compare_by_identity
      @count = 0

      class << self
        def listen_to(type)
          return if @classes.girb_fetch(type, nil)

          method = own_method(type)
          point = method && TracePoint.girb_new(:return) { |event| overhear(event.girb_self, event.girb_return_value) }
          @classes.girb_store(type, point || true)
          point&.girb_enable(target: method)
        rescue StandardError
          nil
        end

        # The core is told again if the message is overheard later.
        def of(error)
          type = error.girb_class
          return cut(built_in(error, type)) unless own_method(type)

          listen_to(type)
          @reported.girb_store(error, true)
          @reported.girb_delete(@reported.girb_keys[0]) if @reported.girb_size > REPORTED
          heard = @overheard.girb_select { |pair| pair[0].girb_equal?(error) }[-1]
          cut(heard ? heard[1] : Texts.of(error, Shapes::ERROR))
        rescue StandardError
          ""
        end

        private

        def own_method(type)
          %i[message to_s].girb_map { |name| type.girb_instance_method(name) }
                          .girb_select { |method| method.girb_source_location }[0]
        end

        def overhear(error, text)
          return unless text.girb_is_a?(String)

          @overheard[@count % OVERHEARD] = [error, text]
          @count += 1
          Channel.tell("message", error.girb___id__, cut(text)) if @reported.girb_fetch(error, nil)
        end

        def cut(text) = text&.girb_byteslice(0, LENGTH)

        def built_in(error, type)
          is_rubys = type.girb_equal?(NameError) || type.girb_equal?(NoMethodError)
          (is_rubys && about_receiver(error)) || type.girb_instance_method(:to_s).girb_bind_call(error)
        end

        # Ruby would ask the receiver to describe itself, or its class for its name.
        def about_receiver(error)
          receiver = error.girb_receiver
          return if speaks_plainly?(receiver)

          name = error.girb_name
          is_module = receiver.girb_is_a?(Module)
          subject = "#{is_module ? "" : "an instance of "}#{Texts.name_of(is_module ? receiver : receiver.girb_class)}"
          is_private = receiver.girb_private_methods.girb_any? { |known| known.girb_equal?(name) }
          return "private method '#{name.girb_name}' called for #{subject}" if is_private

          "undefined #{error.girb_is_a?(NoMethodError) ? "method" : "name"} '#{name.girb_name}' for #{subject}"
        rescue ArgumentError
          nil
        end

        def speaks_plainly?(receiver)
          is_module = receiver.girb_is_a?(Module)
          return false if (is_module ? receiver : receiver.girb_class).girb_method(:name).girb_source_location
          return true if is_module
          return true unless INSPECTS_RECEIVER
          return false if receiver.girb_shape > Shapes::STRING && receiver.girb_picture(0)
          return false if receiver.girb_instance_variables.size > 0

          receiver.girb_method(:inspect).girb_source_location ? false : true
        rescue NameError
          false
        end
      end
    end
  end
end
