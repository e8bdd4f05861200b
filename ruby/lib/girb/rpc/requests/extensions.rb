# frozen_string_literal: true

module Girb
  module Probe
    # The settings, provider and tools that the user defined in Ruby.
    module Extensions
      PROVIDER_SECONDS = 600
      MAX_RESULT_BYTES = 1_000_000

      Probe.handle("configuration") { configuration }
      Probe.handle("call_tool") { |params, scope| call_tool(params, scope.binding) }
      Probe.handle("call_provider") { |params, scope| call_provider(params, scope.binding) }

      class << self
        # Read at each question, so that a change at the prompt, or after a fork, takes effect.
        def configuration
          unloaded = Girbrc.problem
          config = Girb.configuration
          built_in = Providers::BuiltIn === config.provider
          settings = Configuration::PLAIN_SETTINGS.to_h { [_1, plain(config.public_send(_1))] }.compact
          settings = config.provider.settings.merge(settings) if built_in
          tools, problems = Tools.registered.map { |name, tool| declare(name, tool) }.compact.partition { Hash === _1 }
          { settings: { **settings, redact: patterns(config.redact), session: Girb.debug_session&.to_s },
            env: Original::ENV.to_h, tools: tools, problems: problems, unloaded: unloaded,
            provider: (Reflection.class_name(config.provider) if config.provider && !built_in) }
        end

        def call_tool(params, binding)
          tool = Tools.registered.fetch(params[:name])
          arguments = Json.parse(params[:arguments]).transform_keys(&:to_sym)
          Evaluation.guarded(params[:seconds]) { as_json(tool.new.execute(binding, **arguments)) }
        end

        def call_provider(params, binding)
          outcome = Deadline.attempt(PROVIDER_SECONDS) { chat(params, binding) }
          return { error: "it did not answer within #{PROVIDER_SECONDS} s" } if outcome.stopped == :timeout

          outcome.value || { error: outcome.error ? Errors.summary(outcome.error) : "it was interrupted" }
        end

        private

        # A Rational, a Duration or a Pathname has no JSON form.
        def plain(value)
          return value if [Hash, Array, Integer, NilClass, TrueClass, FalseClass].any? { value.instance_of?(_1) }

          value.is_a?(Numeric) ? value.to_f : value.to_s
        end

        def patterns(list)
          Array(list).map { Regexp === _1 ? _1.to_s : Regexp.escape(_1.to_s) }
        end

        def declare(name, tool)
          { name: name, description: tool.description.to_s, parameters: tool.parameters } if tool.available?
        rescue StandardError, NotImplementedError => e
          "the tool #{name} is left out: #{Errors.summary(e)}"
        end

        # Made under the deadline, as a result may be huge or contain itself.
        def as_json(value)
          describer = Describer.new
          Text.bounded(Json.generate(value) { describer.text(_1, 2000) }, MAX_RESULT_BYTES)
        end

        def chat(params, binding)
          provider = Girb.configuration.provider
          options = { messages: params[:messages].map { message(_1) }, system_prompt: params[:system_prompt],
                      tools: params[:tools] }
          takes_binding = provider.method(:chat).parameters.any? { |kind, name| name == :binding || kind == :keyrest }
          reply(provider.chat(**options, **(takes_binding ? { binding: binding } : {})))
        end

        def message(fields)
          message = fields.merge(role: fields[:role].to_sym)
          message[:metadata] = ProviderMetadata.load(fields[:metadata]) if message[:role] == :tool_call
          message
        end

        def reply(response)
          unless response.respond_to?(:function_calls)
            raise ConfigurationError, "#chat returned #{Reflection.class_name(response)}, not a Response"
          end

          calls = Array(response.function_calls).map do |call|
            call = call.to_h.transform_keys(&:to_sym)
            { name: call[:name].to_s, args: call[:args] || {}, id: call[:id]&.to_s,
              metadata: ProviderMetadata.dump(call[:metadata]) }
          end
          { text: response.text&.to_s, calls: calls, error: response.error&.to_s }
        end
      end
    end
  end
end
