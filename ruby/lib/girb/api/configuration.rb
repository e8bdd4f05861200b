# frozen_string_literal: true

module Girb
  # What `.girbrc` sets. A setting left at nil falls back to the environment, and then to its default.
  # The core checks the values, so that one rule serves both sources.
  class Configuration
    # Those that the core reads as they are.
    PLAIN_SETTINGS = %i[
      model base_url api_key expert_model fast_model confirm eval_timeout custom_prompt
      debug web_search max_steps context_tokens session_days keep_runs keep_runs_mb mcp_servers
    ].freeze

    attr_accessor(*PLAIN_SETTINGS, :provider, :ask_key, :redact)

    def initialize
      @ask_key = "C-space"
      @redact = []
    end

    # Leaves the values out, since a console prints this and one of them is a key.
    def inspect
      "#<#{self.class} #{[*PLAIN_SETTINGS, :provider].reject { |name| public_send(name).nil? }.join(", ")}>"
    end
  end
end
