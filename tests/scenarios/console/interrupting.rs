//! Ctrl+C.

use girb_scripted_model::Step;
use girb_testkit::wait_until;

use crate::support::*;

#[test]
fn stops_a_model_call_and_shows_what_was_found() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        console.script([evaluate("6 * 7"), Step::hang_after("It looks like the total is ")]);
        console.terminal.type_line("qq go");
        console.terminal.expect("It looks like");
        console.terminal.press(CTRL_C);
        assert_contains!(console.prompt(), "Interrupted. Found so far:", "6 * 7 → 42");
        console.model.wait_for_disconnects(1);

        console.message_for("qq something else");
        assert_contains!(console.last_request().body, "The user interrupted here");
    });
}

#[test]
fn stops_an_evaluation_and_runs_nothing_further() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_env("GIRB_CONFIRM", "never").open(&[]);
        for body in ["loop {}", "begin; sleep; rescue Exception; retry; end"] {
            let started = console.project.root().join("started");
            let endless = evaluate(&format!("File.write('started', ''); {body}"));
            console.script([endless.and_call("evaluate_code", r#"{"code": "$later = true"}"#)]);
            let calls_before = console.model.requests().len();
            console.terminal.type_line("qq go");
            wait_until("the code started", || started.exists());
            console.terminal.press(CTRL_C);
            assert_contains!(console.prompt(), "Interrupted.");
            assert_contains!(console.run("$later"), "=> nil");
            assert_eq!(console.model.requests().len(), calls_before + 1);
            std::fs::remove_file(started).unwrap();
        }

        // The scripted server rejects a history in which a call has no result.
        console.message_for("qq and now?");
        assert_contains!(console.last_request().tool_results()[1], "Not run");

        // Ctrl+C belongs to the console again.
        console.terminal.type_line("puts 'zzz'.upcase; sleep");
        console.terminal.expect("ZZZ");
        console.terminal.press(CTRL_C);
        assert_contains!(console.prompt(), if repl.is_pry { "Interrupt" } else { "IRB::Abort" });
    });
}
