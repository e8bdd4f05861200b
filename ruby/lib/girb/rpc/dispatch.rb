# frozen_string_literal: true

module Girb
  # The part of girb that runs inside the user's process and answers the core's requests.
  module Probe
    # Where requests are answered. `location` is the file and line of the stop, if there is one.
    # `driver` is set under the debugger.
    Scope = Struct.new(:binding, :last_value, :location, :driver, keyword_init: true)

    # A request that cannot be met, for a reason that the model should read.
    class Refusal < StandardError; end

    # JSON-RPC's code for an error of the server's own.
    FAILED = -32_000

    @handlers = {}

    class << self
      def handle(method, &handler)
        @handlers[method] = handler
      end

      # Always returns a response, whatever the handler does.
      def respond(request, scope)
        handler = @handlers.fetch(request[:method]) { raise Refusal, "this probe does not know #{_1}" }
        heed_core(request) if request[:connection]
        result = handler.call(request[:params], scope)
        { id: request[:id], result: result, **secrets_met }
      rescue Refusal => e
        refuse(request, e.message)
      rescue StandardError, ScriptError, SystemStackError, NoMemoryError => e
        refuse(request, Errors.summary(e))
      end

      # What the core must know to hide the secrets in a message.
      def secrets_met = { named_strings: Describer.take_named_strings, filtered: OnRails::FilterReport.take }

      def refuse(request, reason)
        { id: request[:id], error: { code: FAILED, message: reason } }
      end

      def encode(message)
        describer = nil
        Json.generate({ jsonrpc: "2.0", **message }) { |value| (describer ||= Describer.new).text(value, 2000) }
      end

      private

      # A request that the probe makes of itself leaves these as the core last set them.
      def heed_core(request)
        OnRails::FilterReport.core = request[:connection]
        OnRails::Sql.words = request[:sql_words]
      end
    end
  end
end
