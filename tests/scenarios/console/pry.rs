//! What only Pry has. The other console scenarios run in it too.

use serde_json::json;

use crate::support::*;

const POSTAGE: &str = "require 'pry'

def postage(grams)
  rate = grams > 500 ? 420 : 180
  binding.pry
  rate += 5
  rate
end

puts \"it costs #{postage(750)}\"
";

fn at_binding_pry() -> Console {
    let scenario = Scenario::with_gems().with_file("main.rb", POSTAGE);
    scenario.with_file(".pryrc", "Pry.config.pager = false").open(&["exec", "main.rb"])
}

#[test]
fn a_question_at_binding_pry_has_the_frame_and_none_of_prys_variables() {
    let mut console = at_binding_pry();
    console.run("ls");
    let message = console.message_for("qq why this rate?");
    assert_contains!(message, "main.rb:5", "grams = 750", "rate = 420", "ls");
    assert_lacks!(message, "pry_instance", "_in_", "_ex_");

    console.run("cd [grams, rate]");
    assert_eq!(console.call("evaluate_code", json!({"code": "sum"}))["result"], "1170");
    assert_contains!(console.run("help qq"), "Ask girb");
    console.terminal.type_line("exit-all");
    console.terminal.expect("it costs 425");
}

#[test]
fn a_question_goes_on_in_the_debugger() {
    let mut console = at_binding_pry();
    let results = console.results_of(crate::debugger::debug_each(&["next", "next"]));
    assert_contains!(results[0]["stopped"]["at"], "main.rb:6");
    assert_contains!(results[1], "main.rb:7", "425");
    console.terminal.type_line("continue");
    console.terminal.expect("it costs 425");
}

#[test]
fn the_pry_command_and_a_require_in_pryrc_both_work() {
    let mut console = Scenario::with_gems().open(&["exec", "pry"]);
    console.run("answer = 6 * 7");
    assert_contains!(console.message_for("qq what is it?"), "answer = 42");

    let library = format!("{}/ruby/lib/girb", env!("CARGO_MANIFEST_DIR"));
    let scenario = Scenario::with_gems().with_file(".pryrc", &format!("require {library:?}"));
    let scenario = scenario.with_env("GIRB_CORE", GIRB);
    let terminal = girb_testkit::Terminal::spawn(&scenario.project.command("pry"));
    assert_contains!(scenario.attach(terminal).message_for("qq and here?"), "and here?");
}

#[test]
fn a_launched_program_stops_at_binding_pry() {
    let scenario = Scenario::with_gems().with_file("main.rb", POSTAGE);
    let stop = scenario.mcp(&[]).call("launch", json!({"command": ["main.rb"]}));
    assert_contains!(stop["stopped"], "main.rb:5", "420");
}
