//! The console outlives whatever the model's code does.

use girb_scripted_model::Step;
use girb_testkit::Ruby;
use serde_json::{Value, json};

use crate::support::*;

fn evaluate_all<const N: usize>(console: &mut Console, codes: [&str; N]) -> [Value; N] {
    let calls = codes.map(|code| ("evaluate_code", json!({"code": code})));
    console.results_of(Step::calls(calls)).try_into().expect("every call has a result")
}

#[test]
fn survives_every_way_out() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_env("GIRB_CONFIRM", "never").open(&[]);
        console.run("kept = 1");
        let results = evaluate_all(
            &mut console,
            [
                "exit",
                "Kernel.exit(3)",
                "abort 'no'",
                "exit!",
                "Process.exit!(1)",
                "raise Exception, 'plain'",
                "raise Interrupt",
                "throw :IRB_EXIT",
                "def deep = deep; deep",
                "1 +* 2",
                "raise Class.new(Exception) { def message = raise }",
            ],
        );
        for result in &results {
            assert!(result["error"].is_string(), "{result}");
        }
        assert_eq!(results[5]["error"], "Exception: plain");
        assert_contains!(results[8], "SystemStackError", "times)");
        assert_contains!(results[9], "SyntaxError");

        let [forked] =
            evaluate_all(&mut console, ["pid = fork; Process.wait(pid) if pid; kept += 1"]);
        assert_eq!(forked["result"], "2");
        assert_contains!(console.run("kept"), "=> 2");
    });
}

#[test]
fn captures_output_and_gives_no_input() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_env("GIRB_CONFIRM", "never").open(&[]);
        let [read, printed, partial, huge] = evaluate_all(
            &mut console,
            [
                "[gets, STDIN.read, `cat`]",
                "puts 1; warn 2; STDOUT.puts 3; system('echo 4'); $stdout = nil rescue :done",
                "print 'so far'; raise 'late'",
                "puts 'first'; 2000.times { puts 'x' * 5000 }; puts 'last'",
            ],
        );
        assert_eq!(read["result"], r#"[nil, "", ""]"#);
        assert_eq!(printed["output"], "1\n2\n3\n4\n");
        assert_eq!(
            (&partial["output"], &partial["error"]),
            (&json!("so far"), &json!("RuntimeError: late"))
        );
        let output = huge["output"].as_str().unwrap();
        assert!(
            output.starts_with("first\n") && output.ends_with("last\n") && output.len() < 16_000
        );

        let page = console.call(
            "get_session_history",
            json!({"action": "get_output", "id": cited_id(output), "offset": 30_000}),
        );
        assert_contains!(page["text"], "bytes were not kept");
        assert_contains!(console.run("puts 'visible'.upcase"), "VISIBLE");
    });
}

#[test]
fn stops_at_the_deadline() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_env("GIRB_EVAL_TIMEOUT", "0.2").open(&[]);
        let results = evaluate_all(
            &mut console,
            [
                "begin; loop {}; ensure; $cleaned = :yes; end",
                "sleep",
                "begin; sleep; rescue Exception; retry; end",
            ],
        );
        for result in &results {
            assert_eq!(result["error"], "Timed out after 0.2 s, and was stopped.");
        }
        assert_contains!(console.run("$cleaned"), ":yes");
    });
}

#[test]
fn the_step_limit_ends_in_a_summary() {
    let scenario =
        Scenario::new(Ruby::newest()).with_file(".girbrc", "Girb.configuration.max_steps = 3");
    let mut console = scenario.open(&[]);
    console.script([evaluate("1"), evaluate("2"), Step::text("So far: 1 and 2.")]);
    assert_contains!(console.run("qq go"), "limit of 3 model calls", "So far: 1 and 2.");
    let request = console.last_request();
    assert!(request.forbids_tool_calls());
    assert_contains!(request.last_user_text(), "Sum up now");

    // A server that ignores the ban must not leave a call without its result.
    console.script([evaluate("1"), evaluate("2"), evaluate("$ran = true")]);
    assert_contains!(console.run("qq again"), "no answer");
    console.message_for("qq and now?");
    assert_contains!(console.run("$ran"), "=> nil");
}

#[test]
fn overwriting_a_variable_of_the_users_is_told_to_both() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    console.run("cart = [1, 2]");
    console.script([evaluate("own = 1"), evaluate("own = cart = cart.size"), Step::text("Done.")]);
    assert_contains!(console.run("qq go"), "overwrote cart = [1, 2]; 2");
    let results = console.model.requests().into_iter().flat_map(|it| it.tool_results().pop());
    let overwritten: Vec<_> = results.map(|mut result| result["overwrote"].take()).collect();
    assert_eq!(json!(overwritten), json!([null, ["cart = [1, 2]"]]));
}
