# frozen_string_literal: true

require "minitest/autorun"
require "tmpdir"
require "girb-ruby_llm"

# Calls the whole public API. bin/signatures also checks its types.
class PublicApiTest < Minitest::Test
  SETTINGS = {
    model: "ollama/qwen3", base_url: "http://localhost/v1", api_key: "a-key-to-hide", expert_model: "big",
    fast_model: "small", confirm: :always, eval_timeout: 2.5, custom_prompt: "Be brief.", debug: true,
    web_search: false, max_steps: 5, context_tokens: 8000, session_days: 3, mcp_servers: {},
    keep_runs: 5, keep_runs_mb: 50, ask_key: "C-g", redact: [/acme_\h+/], provider: Girb::Providers::RubyLlm.new
  }.freeze

  class FetchHTTPStatus < Girb::Tools::Base; end

  def test_settings_are_kept_and_never_printed
    Girb.configure { |c| SETTINGS.each { |name, value| c.public_send("#{name}=", value) } }

    assert_equal(SETTINGS, SETTINGS.keys.to_h { [_1, Girb.configuration.public_send(_1)] })
    refute_includes Girb.configuration.inspect, "a-key-to-hide"
    refute_includes Girb::Providers::Gemini.new(api_key: "a-key-to-hide").inspect, "a-key-to-hide"
  end

  def test_the_programs_session_id_outranks_the_files
    Dir.mktmpdir do |folder|
      File.write("#{folder}/.girbrc", "Girb.debug_session = 'from-file'; ENV['GIRBRC_RAN'] = 'yes'", perm: 0o600)
      Girb.debug_session = "from-program"
      Dir.chdir(folder) { Girb.setup! }
    end

    assert_equal %w[from-program yes], [Girb.debug_session, ENV.delete("GIRBRC_RAN")]
  end

  def test_every_part_of_a_response_is_optional
    empty = Girb::Providers::Base::Response.new
    full = Girb::Providers::Base::Response.new(text: "a", function_calls: [{ name: "b" }], error: "c", raw_response: 4)

    assert_equal [nil, [], nil, false], [empty.text, empty.function_calls, empty.error, empty.function_call?]
    assert_equal ["a", "c", 4, true], [full.text, full.error, full.raw_response, full.function_call?]
  end

  def test_built_in_providers_become_settings
    assert_equal({ model: "gpt-5" }, Girb::Providers::RubyLlm.new(model: "gpt-5").settings)
    assert_equal({ api_key: "k", model: "gemini/pro" },
                 Girb::Providers::Gemini.new(api_key: "k", model: "pro").settings)
  end

  def test_a_tool_is_named_after_its_class
    Girb::Tools.register(FetchHTTPStatus)

    assert_equal FetchHTTPStatus, Girb::Tools.registered["fetch_http_status"]
    assert_predicate FetchHTTPStatus, :available?
    assert_equal "object", FetchHTTPStatus.parameters[:type]
    assert_raises(Girb::ConfigurationError) { Girb::Tools.register(Class.new(Girb::Tools::Base)) }
  end

  def test_what_a_subclass_must_define_says_so
    assert_raises(NotImplementedError) { FetchHTTPStatus.description }
    assert_raises(NotImplementedError) { FetchHTTPStatus.new.execute(binding) }
    assert_raises(NotImplementedError) { Girb::Providers::Base.new.chat(messages: [], system_prompt: "", tools: []) }
  end
end
