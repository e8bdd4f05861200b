//! A turn that begins in IRB and enters the debugger.

use super::*;

#[test]
fn goes_on_in_the_debugger_and_leaves_the_user_there() {
    on_every_ruby(|ruby| {
        for stop in ["binding.girb", "binding.irb"] {
            let scenario = Scenario::new(ruby).with_file("app.rb", &LEDGER.replace("STOP", stop));
            let scenario = scenario.with_env("IRB_COMPLETOR", "regexp");
            let mut console = scenario.open(&["exec", "ruby", "app.rb"]);
            let tracking = json!({"expressions": ["total"], "at": "12", "until": "total < 0"});
            let step = evaluate("total")
                .and_call("run_debug_command", json!({"command": "next"}))
                .and_call("track", tracking);
            let results = console.results_of(step);
            assert_eq!(console.model.requests().len(), 2);
            assert_eq!(results[1]["stopped"]["at"], "app.rb:8");
            assert_eq!(results[2]["samples"][3], "#4 total = -12");
            assert_contains!(console.message_for("qq and now?"), "=> #0 app.rb:12");
            console.terminal.type_line("continue");
            console.terminal.expect("total is -9");
            assert_eq!(console.terminal.expect_exit(), 0);
        }
    });
}

#[test]
fn a_console_that_is_in_no_program_has_no_debugger_tools() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    assert_contains!(console.results_of(debug("next"))[0], "There is no tool run_debug_command");
}
