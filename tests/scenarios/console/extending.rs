//! `.girbrc`, custom providers and tools, and set-ups made for the girb gem.

use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{Project, Ruby, Terminal};
use serde_json::json;

use crate::support::*;

const PROVIDER: &str = r#"
class Scripted < Girb::Providers::Base
  METADATA = { signature: "\xFF\x00".b, "kind" => :opaque, nested: [1.5, 2**70, { at: Object.new }] }

  def chat(messages:, system_prompt:, tools:, binding: nil)
    $seen = { messages: messages, system_prompt: system_prompt, tools: tools }
    return Response.new(error: "out of credit") if messages.last[:content]&.end_with?("refuse")
    raise Girb::ApiError, "exploded" if messages.last[:content]&.end_with?("raise")
    return Response.new(text: "x is #{binding.local_variable_get(:x)}", function_calls: nil) if messages.last[:result]

    Response.new(function_calls: [{ name: "evaluate_code", args: { "code" => "x + 1" }, metadata: METADATA }])
  end
end
Girb.configure { |c| c.provider = Scripted.new; c.custom_prompt = "Speak like a pirate." }
"#;

#[test]
fn a_ruby_provider_gets_the_documented_shapes() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file(".girbrc", PROVIDER).open(&[]);
        console.run("x = 4");
        assert_contains!(console.run("qq go"), "x + 1 → 5", "x is 4");
        console.run("user, call, result = $seen[:messages]; nil");
        for check in [
            "[user, call, result].map { _1[:role] } == %i[user tool_call tool_result]",
            "call[:metadata] == Scripted::METADATA && call[:args] == { code: 'x + 1' }",
            "result[:id] == call[:id] && result[:result][:result] == '5'",
            "$seen[:tools][0][:parameters][:properties].key?(:code)",
            "$seen[:system_prompt].end_with?('like a pirate.')",
        ] {
            assert_contains!(console.run(check), "=> true");
        }
        assert_contains!(console.run("qq refuse"), "girb: Scripted failed: out of credit");
        assert_contains!(
            console.run("qq raise"),
            "girb: Scripted failed: Girb::ApiError: exploded"
        );
        assert!(console.model.requests().is_empty());
    });
}

const TOOLS: &str = r#"
class LookUpSKU < Girb::Tools::Base
  def self.description = "Finds an article."
  def self.parameters = { type: "object", properties: { id: { type: "integer" } }, required: ["id"] }
  def execute(binding, id:) = id.zero? ? exit : { id: id, shop: binding.local_variable_get(:shop), at: 1..2 }
end
class Absent < LookUpSKU
  def self.available? = false
end
class Unfinished < Girb::Tools::Base; end
[LookUpSKU, Absent, Unfinished].each { Girb::Tools.register(_1) }
"#;

#[test]
fn a_ruby_tool_is_offered_and_run() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file("../.girbrc", TOOLS).open(&[]);
        console.run("shop = :north");
        let found = console.call("look_up_sku", json!({"id": 3}));
        assert_eq!(found, json!({"id": 3, "shop": "north", "at": "1..2"}));
        assert_eq!(console.last_request().tool_names().first().unwrap(), "look_up_sku");
        assert_contains!(console.terminal.screen(), "the tool unfinished is left out");
        assert_contains!(console.call("look_up_sku", json!({}))["error"], "missing field `id`");
        assert_contains!(console.call("look_up_sku", json!({"id": 0}))["error"], "SystemExit");
    });
}

#[test]
fn the_girb_gems_set_ups_select_the_built_in_providers() {
    let ruby_llm = "require 'girb-ruby_llm'\n\
        Girb.configure { |c| c.provider = Girb::Providers::RubyLlm.new(model: 'MODEL') }";
    let gemini = "require 'girb-gemini'\n\
        Girb.configure { |c| c.provider = Girb::Providers::Gemini.new(api_key: 'KEY', model: 'MODEL') }";
    for (wire, girbrc) in [(Wire::Anthropic, ruby_llm), (Wire::Gemini, gemini)] {
        let mut scenario = Scenario::in_project(Project::new(Ruby::newest()), wire);
        scenario.project.unset_env("GIRB_MODEL").unset_env("GEMINI_API_KEY");
        let girbrc = girbrc.replace("MODEL", wire.model()).replace("KEY", ScriptedModel::KEY);
        let mut console = scenario.with_file("../home/.girbrc", &girbrc).open(&[]);
        assert!(console.message_for("qq hello").ends_with("hello"));
    }
}

#[test]
fn a_require_in_irbrc_works_under_plain_irb() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby)
            .with_file("../home/.irbrc", "require 'girb-ruby_llm'")
            .with_env("RUBYLIB", concat!(env!("CARGO_MANIFEST_DIR"), "/ruby/lib"))
            .with_env("GIRB_CORE", GIRB);
        let terminal = Terminal::spawn(&scenario.project.command(ruby.bin_folder().join("irb")));
        assert!(scenario.attach(terminal).message_for("qq hi").ends_with("hi"));
    });
}

#[test]
fn a_broken_girbrc_gets_one_line() {
    let cases = [
        ("\nGirb.configure do |c|", ".girbrc:2 failed"),
        ("Girb.configure { |c| c.modle = 'x' }", "there is no setting modle"),
        ("exit", "SystemExit"),
    ];
    in_every_console(|repl| {
        for (girbrc, expected) in cases {
            let scenario = repl.scenario().with_file(".girbrc", girbrc);
            let output = scenario.girb(&[]).output().unwrap();
            let complaint = String::from_utf8(output.stderr).unwrap();
            assert_contains!(complaint, "girb: ", expected);
            assert_eq!(
                (complaint.lines().count(), output.status.success()),
                (1, true),
                "{complaint}"
            );
        }
    });
}

#[test]
fn a_girbrc_that_others_control_is_refused() {
    let scenario = Scenario::new(Ruby::newest()).with_file(".girbrc", "warn 'LOADED'");
    let path = scenario.project.root().join(".girbrc");
    let complaint = || String::from_utf8(scenario.girb(&[]).output().unwrap().stderr).unwrap();
    assert_eq!(complaint(), "LOADED\n");
    std::fs::set_permissions(&path, Permissions::from_mode(0o666)).unwrap();
    assert!(complaint().starts_with("girb: ") && complaint().contains("anyone can write"));
    std::fs::set_permissions(&path, Permissions::from_mode(0o644)).unwrap();
    // Only root can give a file away.
    if std::os::unix::fs::chown(&path, Some(4242), None).is_ok() {
        assert!(complaint().starts_with("girb: ") && complaint().contains("another user owns it"));
    }
}

#[test]
fn the_debug_flag_outranks_girbrc() {
    let scenario =
        Scenario::new(Ruby::newest()).with_file(".girbrc", "Girb.configuration.debug = false");
    let mut console = scenario.open(&["-d"]);
    console.script([evaluate("1"), Step::text("Done.")]);
    assert_contains!(console.run("qq go"), "[girb] request to compatible/", "[girb] evaluate_code");
}
