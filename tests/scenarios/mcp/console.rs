//! Scripts and edits at a console, where a person sees and approves them.

use girb_scripted_model::Step;
use serde_json::json;

use super::scenario;
use crate::support::{assert_contains, assert_lacks};

#[test]
fn an_edit_shows_its_diff_before_it_asks() {
    let mut console = scenario().with_file("a.rb", "one\ntwo\ntwo\n").open(&[]);
    let edit = |old: &str| Step::call("edit_file", json!({"path": "a.rb", "old": old, "new": "1"}));
    console.script([edit("two"), edit("one"), Step::text("Done.")]);
    console.terminal.type_line("qq fix it");
    assert_contains!(console.terminal.expect("[y/N/a]"), "more than once", "-one", "+1");
    assert_eq!(console.project.read("a.rb"), "one\ntwo\ntwo\n");
    assert_contains!(console.run("y"), "Done.");
    assert_eq!(console.project.read("a.rb"), "1\ntwo\ntwo\n");
}

#[test]
fn a_script_reaches_the_console_and_a_refusal_is_final() {
    let mut console = scenario().open(&[]);
    console.run("total = 41");
    let code =
        "rb('total += 1'); o.total = rb('total'); for (const n of [1, 2]) await sh(`touch f${n}`)";
    console.script([Step::call("repl", json!({"code": code})), Step::text("Done.")]);
    console.terminal.type_line("qq go");
    assert_contains!(console.terminal.expect("[y/N/a]"), "touch f1");
    assert_lacks!(console.run("n"), "[y/N/a]");
    let result = console.last_request().tool_results().remove(0);
    assert_eq!(result["result"]["total"]["result"], "42");
    assert_contains!(result["refused"], "sh");
    assert!(!console.project.root().join("f2").exists());
}

#[test]
fn variables_and_registered_tools_last_from_one_question_to_the_next() {
    let mut console = scenario().open(&[]);
    let code = "const factor = 2; registerTool('twice', 'Doubles', {}, ({n}) => n * factor)";
    console.call("repl", json!({"code": code}));
    assert!(console.last_request().tool_names().contains(&"twice".to_owned()));
    assert_eq!(console.call("twice", json!({"n": 4})), json!({"result": 8}));
}

#[test]
fn an_agents_words_go_to_its_caller_and_not_to_the_screen() {
    let mut console = scenario().open(&[]);
    let delegate =
        Step::call("repl", json!({"code": "(await Agent({prompt: 'Look.'})).conclusion.length"}));
    console.script([delegate, Step::text("Inner words."), Step::text("Outer words.")]);
    let screen = console.run("qq go");
    assert_eq!(
        screen.matches("Inner words.").count(),
        1,
        "only its summary line has them:\n{screen}"
    );
    assert_eq!(console.last_request().tool_results(), [json!({"result": 12})]);
    assert_lacks!(console.last_request().tool_names().join(" "), "agent", "launch");
}
