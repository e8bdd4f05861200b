# frozen_string_literal: true

module Girb
  # The user's own tools, which the model can call beside the built-in ones.
  module Tools
    # Subclass this, define `.description`, `.parameters` and `#execute`, and pass it to `Tools.register`.
    class Base
      class << self
        def tool_name
          name.to_s.split("::").last.to_s.gsub(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/, "_").downcase
        end

        def description
          raise NotImplementedError, "#{self} must define .description"
        end

        def parameters
          { type: "object", properties: {} }
        end

        def available?
          true
        end
      end

      def execute(_binding, **_arguments)
        raise NotImplementedError, "#{self.class} must define #execute"
      end
    end

    @registered = {}

    class << self
      # A later tool replaces an earlier one of the same name, so that a reloaded class takes effect.
      def register(tool)
        unless tool.is_a?(Class) && tool < Base
          raise ConfigurationError, "a tool is a subclass of Girb::Tools::Base, and #{tool.inspect} is not"
        end

        name = tool.tool_name.to_s
        unless name.match?(/\A[a-zA-Z_][\w-]{0,63}\z/)
          raise ConfigurationError, "#{tool} needs a tool_name of up to 64 ASCII letters, digits, _ and -"
        end

        @registered[name] = tool
      end

      def registered
        @registered.dup
      end
    end
  end
end
