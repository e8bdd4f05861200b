//! What goes with a question.

use girb_scripted_model::Step;
use girb_testkit::{Project, Ruby};
use serde_json::json;

use super::CART;
use crate::support::*;

#[test]
fn the_whole_request() {
    let mut console =
        Scenario::new(Ruby::newest()).with_file("cart.rb", CART).open(&["-r", "./cart"]);
    console.run("cart = Cart.new([5, nil, 7])");
    console.run("cart.total(discount: 1)");
    console.message_for("qq why did this fail?");
    let request = console.last_request();
    let tools = request.body["tools"].as_array().unwrap().iter();
    let tools: Vec<String> = tools.map(|tool| tool["function"].to_string()).collect();
    let text =
        format!("{}\n{}\n\n{}", request.system(), tools.join("\n"), request.last_user_text());
    let text = text.replace(console.project.root().to_str().unwrap(), "/app");
    insta::assert_snapshot!(text.replace(&Ruby::newest().version, "VERSION"));
}

const FAILURES: &str = r#"
def import(row)
  state = :parsing
  Integer(row)
rescue ArgumentError
  wrapped = :yes
  raise KeyError, "cannot import"
ensure
  state = :cleaned
  Thread.new { raise "other thread" rescue nil }.join
  (raise "rescued later" rescue nil)
end

def late(marker)
  2000.times { raise "noise" rescue nil }
  raise "the real one"
end
"#;

#[test]
fn sends_the_exception_that_reached_the_user() {
    on_every_ruby(|ruby| {
        // A path with "irb" in it must not be taken for IRB's own.
        let project = Project::named(ruby, "irb");
        let scenario = Scenario::in_project(project, girb_scripted_model::Wire::ChatCompletions);
        let mut console = scenario.with_file("irb/a.rb", FAILURES).open(&["-r", "./irb/a"]);
        console.run("import('4x')");
        let message = console.message_for("qq");
        let (error, cause) = message.split_once("Its cause").unwrap();
        assert_contains!(error, "KeyError: cannot import", "irb/a.rb:7 in", "wrapped = :yes");
        assert_contains!(error, "state = :parsing", "=>  7|   raise KeyError");
        assert_contains!(cause, "ArgumentError: invalid value", r#"row = "4x""#, "Explain why");
        assert_lacks!(message, "Error: other thread", "Error: rescued later", "workspace.rb");

        console.run("late(:kept)");
        assert_contains!(console.message_for("qq"), "RuntimeError: the real one", "marker = :kept");
        let result = console.call("evaluate_code", json!({"code": "marker", "at_raise": true}));
        assert_eq!(result["result"], ":kept");
    });
}

#[test]
fn an_exception_from_a_library_comes_with_the_calling_frame() {
    let program = "require 'ipaddr'\ndef parse(rows)\n  rows.map { |row| IPAddr.new(row) }\nend\n";
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file("a.rb", program).open(&["-r", "./a"]);
        console.run("parse(%w[1.2.3.4 nonsense])");
        let message = console.message_for("qq");
        let (_, own_frame) =
            message.split_once("Variables at the raise, in a.rb:3").expect(&message);
        assert_contains!(own_frame, r#"row = "nonsense""#);
    });
}

#[test]
fn a_follow_up_sends_only_what_changed() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("stays, moves = :same, 1");
    assert_contains!(
        console.message_for("qq one"),
        "stays = :same",
        "moves = 1",
        "(_)\n[:same, 1]"
    );
    assert_contains!(console.message_for("qq two"), "Nothing changed");
    console.run("moves += 1");
    let message = console.message_for("qq three");
    assert_contains!(message, "moves = 2", "[2] moves += 1");
    assert_lacks!(message, "stays");
    assert_eq!(console.last_request().user_texts().len(), 3);
}

const AWKWARD_VALUES: &str = r#"
class Hanging; def initialize = @id = 7; def inspect = sleep; end
class Stubborn; def inspect = loop { begin; sleep; rescue Exception; end }; end
class Wordy; def inspect = "w" * 16_000_000; end
class Raising; def inspect = raise(NoMemoryError); end
class Japanese; def inspect = "名前".encode("Shift_JIS"); end
class Binary; def inspect = "a\xFFb".b; end
class Proxy < BasicObject; def initialize = @target = 3; def method_missing(*) = ::Kernel.exit!; end
def stop
  hanging, stubborn, wordy, raising = Hanging.new, Stubborn.new, Wordy.new, Raising.new
  japanese, binary, proxy, basic = Japanese.new, Binary.new, Proxy.new, BasicObject.new
  many, long, looped = Array.new(1_000_000, 1), "é" * 5_000_000, [1].tap { _1 << _1 }
  legacy = "名前".encode("Shift_JIS")
  binding.girb
end
"#;

#[test]
fn awkward_values_are_described_within_bounds() {
    on_every_ruby(|ruby| {
        let program = format!("{AWKWARD_VALUES}stop");
        let mut console =
            Scenario::new(ruby).with_file("a.rb", &program).open(&["exec", "ruby", "a.rb"]);
        let message = console.message_for("qq what is here?");
        assert_contains!(message, "hanging = #<Hanging @id=7 (inspect was too slow)>");
        assert_contains!(message, "stubborn = #<Stubborn (inspect was", "looped = [1, [...]]");
        assert_contains!(message, "proxy = #<Proxy @target=3>", "basic = #<BasicObject>");
        assert_contains!(
            message,
            "(1000000 in all)",
            "é\"… (10000000 bytes)",
            "\"名前\" (Shift_JIS)"
        );
        assert!(message.len() < 5000, "{message}");

        // One at a time, as the slow ones above use up the time that a question allows for them all.
        let calls = ["wordy", "raising", "japanese", "binary"];
        let results =
            console.results_of(Step::calls(calls.map(|it| ("evaluate_code", json!({"code": it})))));
        assert!(results[0]["result"].as_str().unwrap().ends_with("w… (16000000 bytes)"));
        assert_eq!(results[1]["result"], "#<Raising (inspect raised NoMemoryError)>");
        assert_eq!(results[2]["result"], "名前");
        assert_eq!(results[3]["result"], r"a\xFFb");
    });
}

#[test]
fn secrets_are_hidden_where_they_reappear() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("password = %w[hunter2 xq9 zebra].join; note = \"sent #{password}\"; nil");
    let results = console.results_of(evaluate("puts note; ENV['GIRB_API_KEY']"));
    assert_contains!(results[0]["output"], "sent [redacted");
    let key = girb_scripted_model::ScriptedModel::KEY;
    assert_lacks!(console.last_request().body, "hunter2xq9zebra", key);
    assert_lacks!(console.terminal.screen(), key);
}

#[test]
fn the_prompt_and_schemas_stay_small_with_every_tool() {
    let scenario = Scenario::new(Ruby::newest()).with_file("a.rb", "debugger\n1\n");
    let mut console = scenario.open(&["exec", "ruby", "-rdebug", "a.rb"]);
    console.message_for("qq hello");
    let request = console.last_request();
    assert_contains!(request.tool_names().join(" "), "track", "repl", "why");
    let size = request.system().len() + request.body["tools"].to_string().len();
    assert!(size <= 9000, "{size} bytes");
}
