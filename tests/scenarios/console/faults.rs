//! Each fault gets one clear line, and the console lives on with its variables.

use girb_scripted_model::Step;
use girb_testkit::{Ruby, wait_until};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::json;

use crate::support::*;

fn impatient() -> Scenario {
    Scenario::new(Ruby::newest()).with_env("GIRB_MAX_RETRIES", "0")
}

#[track_caller]
fn assert_one_complaint(console: &mut Console, expected: &str) {
    let screen = console.run("qq why?");
    assert_eq!(screen.matches("girb: ").count(), 1, "{screen}");
    assert_contains!(screen.to_lowercase(), expected.to_lowercase());
}

#[test]
fn wrong_settings_can_be_mended_at_the_prompt() {
    let mut console = impatient().open(&[]);
    console.run("kept = :yes");
    let cases = [
        ("api_key", "'wrong-key-0123456789'", "key"),
        ("model", "'compatible/imaginary'", "imaginary"),
        (
            "model",
            "'anthropic/claude-x'; ENV.delete('GIRB_API_KEY').then { $key = _1 }",
            "ANTHROPIC_API_KEY",
        ),
        ("confirm", ":sometimes; ENV['GIRB_API_KEY'] = $key", "c.confirm must be"),
        ("eval_timeout", "-1", "c.eval_timeout must be"),
    ];
    for (setting, value, expected) in cases {
        console.run(&format!("Girb.configuration.{setting} = {value}; nil"));
        assert_one_complaint(&mut console, expected);
        console.run(&format!("Girb.configuration.{setting} = nil"));
    }
    assert_contains!(console.run("qq /context"), "kept = :yes");
    console.script([Step::text("Fine.")]);
    assert_contains!(console.run("qq now?"), "Fine.");
    let request = console.model.requests().pop().unwrap();
    assert_eq!(request.user_texts().len(), 1, "unanswered questions are withdrawn");
    assert_contains!(request.last_user_text(), "kept = :yes");
}

#[test]
fn a_provider_that_fails_ends_only_the_turn() {
    let mut console = impatient().open(&[]);
    console.script([Step::status(503, json!({"error": {"message": "down for repairs"}}), &[])]);
    assert_one_complaint(&mut console, "down for repairs");
    console.script([evaluate("kept = 1"), Step::cut_after("The cause is")]);
    assert_one_complaint(&mut console, "The cause is");

    console.run("ENV['GIRB_REQUEST_TIMEOUT'] = '0.2'");
    console.script([Step::hang()]);
    assert_one_complaint(&mut console, "GIRB_REQUEST_TIMEOUT");
    console.run("ENV.delete('GIRB_REQUEST_TIMEOUT')");
    assert_contains!(console.message_for("qq again"), "kept = 1");
}

#[test]
fn a_passing_failure_is_retried_in_sight() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.script([Step::status(429, "{}", &[("retry-after", "0")]), Step::text("There.")]);
    assert_contains!(console.run("qq go"), "trying again", "There.");
}

#[test]
fn bad_calls_and_empty_replies_go_back_to_the_model() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    let calls = Step::raw_call("evaluate_code", r#"{"code": "1"#)
        .and_call("evaluate_code", json!({"source": "1"}))
        .and_call("imaginary", json!({}))
        .and_call("evaluate_code", json!({"code": "2"}));
    let results = console.results_of(calls);
    assert_contains!(results[0]["error"], "not a JSON object");
    assert_contains!(results[1]["error"], "missing field `code`");
    assert_contains!(results[2]["error"], "no tool imaginary", "evaluate_code");
    assert_eq!(results[3]["result"], "2");

    console.script([Step::text(""), Step::truncated("The cause")]);
    assert_contains!(console.run("qq go"), "The cause", "cut by the model's token limit");
    assert_contains!(console.last_request().last_user_text(), "was empty");
}

fn kill_core(console: &Console) {
    kill(Pid::from_raw(console.cores()[0] as i32), Signal::SIGKILL).unwrap();
    wait_until("the core ended", || console.cores().is_empty());
}

#[test]
fn a_killed_core_restarts_at_the_next_question() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        console.run("kept = :yes");
        console.script([Step::hang()]);
        console.terminal.type_line("qq go");
        console.model.wait_for_requests(1);
        kill_core(&console);
        assert_contains!(console.prompt(), "girb: its core ended unexpectedly");
        assert_contains!(console.message_for("qq again"), "kept = :yes");

        kill_core(&console);
        assert_contains!(console.message_for("qq once more"), "kept = :yes");
        assert_contains!(console.terminal.screen(), "starts again without the earlier questions");
    });
}

#[test]
fn a_missing_core_or_one_of_another_version_says_so() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("core, ENV['GIRB_CORE'] = ENV['GIRB_CORE'], 'absent/girb'");
    assert_one_complaint(&mut console, "set GIRB_CORE");
    console.run(
        "ENV['GIRB_CORE'] = core; Girb.send(:remove_const, :VERSION); Girb::VERSION = '0.0.1'",
    );
    assert_one_complaint(&mut console, "version 0.0.1");
}

#[test]
fn a_wrong_command_line_says_what_is_missing() {
    let scenario = Scenario::new(Ruby::newest()).with_env("GIRB_RUBY", "absent/ruby");
    let cases: [(&[&str], i32, &str); 4] = [
        (&["exec", "absent.rb"], 127, "absent.rb: there is no such file"),
        (&["exec", "absent-command"], 127, "absent-command: command not found"),
        (&["wyh", "app.rb"], 2, "wyh is neither a command nor a script"),
        (&[], 2, "set GIRB_RUBY"),
    ];
    for (arguments, status, expected) in cases {
        let output = scenario.girb(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(status));
        assert_contains!(String::from_utf8_lossy(&output.stderr), expected);
    }
}

#[test]
fn a_line_editor_that_cannot_be_extended_is_named() {
    let scenario = Scenario::new(Ruby::newest());
    let settings = "Reline::Config.undef_method(:add_default_key_binding_by_keymap)\n\
        IRB.conf[:USE_MULTILINE] = IRB.conf[:USE_SINGLELINE] = false\n";
    scenario.project.write(scenario.project.home().join(".irbrc"), settings);
    let mut console = scenario.open(&[]);
    assert_contains!(console.greeting, "the key that asks does not work with Reline");
    assert_contains!(console.message_for("qq and this?"), "and this?");
}
