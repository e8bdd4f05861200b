# frozen_string_literal: true

module Girb
  # What `c.provider` can be set to.
  module Providers
    # Subclass this and define `chat` to use a model that girb does not know.
    class Base
      # One reply of the model: text, tool calls, both, or an error.
      class Response
        attr_reader :text, :function_calls, :error, :raw_response

        def initialize(text: nil, function_calls: nil, error: nil, raw_response: nil)
          @text = text
          @function_calls = function_calls || []
          @error = error
          @raw_response = raw_response
        end

        def function_call?
          !function_calls.empty?
        end
      end

      def chat(messages:, system_prompt:, tools:, binding: nil)
        raise NotImplementedError, "#{self.class} must define #chat"
      end
    end

    # Stands for one of the core's own providers.
    class BuiltIn < Base
      # The settings that select it.
      attr_reader :settings

      def initialize(**settings)
        super()
        @settings = settings.compact
      end

      def inspect
        "#<#{self.class} #{settings[:model]}>"
      end
    end

    # The provider of the girb-ruby_llm gem. The model's name implies who serves it.
    class RubyLlm < BuiltIn
      def initialize(model: nil)
        super(model: model)
      end
    end

    # The provider of the girb-gemini gem.
    class Gemini < BuiltIn
      def initialize(api_key: nil, model: nil)
        super(api_key: api_key, model: "gemini/#{model}")
      end
    end
  end
end
