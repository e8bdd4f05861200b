//! The guard's prompt.

use girb_scripted_model::Step;
use girb_testkit::{Ruby, wait_until};
use serde_json::json;

use crate::support::*;

const PROMPT: &str = "[y/N/a]";

fn answer(console: &mut Console, keys: &str) -> String {
    let shown = console.terminal.expect(PROMPT);
    console.terminal.press(keys);
    shown
}

#[test]
fn a_risky_action_is_shown_and_waits_for_the_user() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        let write = |name: &str| evaluate(&format!("File.write('{name}', 'x')"));
        console.script([
            write("no"),
            write("yes"),
            write("all"),
            write("more"),
            evaluate("`true`"),
        ]);
        console.script([Step::text("Done.")]);
        console.terminal.type_line("qq go");
        assert_contains!(answer(&mut console, "\r"), "file writes", "File.write('no', 'x')");
        answer(&mut console, "y\r");
        answer(&mut console, "a\r");
        assert_contains!(answer(&mut console, "n\r"), "`true`");
        console.prompt();
        assert_contains!(console.model.requests()[1].tool_results()[0], "the user declined");

        // `a` lasts for one question, and Ctrl+C is a no.
        console.script([write("later")]);
        console.terminal.type_line("qq again");
        answer(&mut console, CTRL_C);
        assert_contains!(console.prompt(), "Interrupted.");
        let exists = |name: &str| console.project.root().join(name).exists();
        assert_eq!(
            ["no", "yes", "all", "more", "later"].map(exists),
            [false, true, true, true, false]
        );
    });
}

#[test]
fn every_tool_takes_the_same_guard() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    let outside = console.project.write(console.project.home().join("notes.txt"), "private");
    let code = "File.write('out', '')";
    let calls = [
        ("inspect_object", json!({"expression": code})),
        ("list_methods", json!({"expression": code})),
        ("get_source", json!({"target": format!("{code}.times")})),
        ("read_file", json!({"path": "../home/notes.txt"})),
        ("find_file", json!({"pattern": "*", "directory": "~/"})),
        ("search_code", json!({"pattern": "p", "path": outside})),
    ];
    console.script([Step::calls(calls.clone()), Step::text("Done.")]);
    console.terminal.type_line("qq go");
    calls.iter().for_each(|_| drop(answer(&mut console, "n\r")));
    console.prompt();
    for result in console.last_request().tool_results() {
        assert_contains!(result, "the user declined");
    }
    assert!(!console.project.root().join("out").exists());
}

#[test]
fn a_call_that_no_rule_knows_asks_by_what_its_receiver_really_is() {
    let classes = "module Acme; class Client; def frob(n) = $calls << n; end; end
        class Basket; def frob(n) = n * 2; end";
    let scenario = Scenario::new(Ruby::newest()).with_file("classes.rb", classes);
    let mut console = scenario.open(&[]);
    console.run("load 'classes.rb'; $calls = []; a = Acme::Client.new; b = Basket.new; nil");
    console.script([evaluate("b.frob(21)"), evaluate("a.frob(1)"), evaluate("a.frob(2)")]);
    console.script([Step::text("Done.")]);
    console.terminal.type_line("qq go");
    assert_contains!(answer(&mut console, "n\r"), "→ 42", "a.frob(1)");
    answer(&mut console, "y\r");
    console.prompt();
    assert_contains!(console.run("$calls"), "=> [2]");
}

#[test]
fn always_asks_even_for_harmless_code() {
    let mut console = Scenario::new(Ruby::newest()).with_env("GIRB_CONFIRM", "always").open(&[]);
    console.script([evaluate("1 + 1"), Step::text("Done.")]);
    console.terminal.type_line("qq go");
    assert_contains!(answer(&mut console, "y\r"), "confirm = always", "1 + 1");
    assert_contains!(console.prompt(), "→ 2");
}

#[test]
fn only_an_answer_to_the_prompt_itself_counts() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        let (step, release) = held(evaluate("File.write('made', '')"));
        console.script([step, Step::text("Done.")]);
        console.terminal.type_line("qq go");
        console.terminal.expect("Thinking");
        console.terminal.press("y\rye");
        wait_until("the keys are echoed", || console.terminal.raw_output().contains("ye"));
        drop(release);
        answer(&mut console, "s\r");
        answer(&mut console, "ｎ\r");
        let shown = console.prompt();
        assert_contains!(shown, "the user declined");
        assert_lacks!(shown, "another way");
        assert!(!console.project.root().join("made").exists());
    });
}
