//! The ways to reach the assistant, and what counts as a question.

use std::io::Write;
use std::process::Stdio;

use girb_scripted_model::{Step, Wire};
use girb_testkit::{Project, Ruby, wait_until};

use super::CART;
use crate::support::*;

#[test]
fn investigates_a_failure_and_answers() {
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file("cart.rb", CART).open(&["-r", "./cart"]);
        console.run("cart = Cart.new([5, nil, 7])");
        assert_lacks!(console.run("cart.total"), "girb/probe-", "trace_point");
        assert_eq!(console.cores(), [0; 0], "no process before the first question");

        let lookup = evaluate("cart.instance_variable_get(:@prices).index(nil)");
        console.script([lookup, Step::text("The **second** price is nil.")]);
        let screen = console.run("qq why did this fail?");
        assert_contains!(
            screen,
            "● evaluate_code cart.instance",
            "→ 1",
            "The second price is nil."
        );
        assert_contains!(screen, "2,000 tokens in (800 cached), 100 out · cost unknown");
        assert_eq!(console.last_request().tool_results()[0]["result"], "1");

        let owner = console.terminal.pid();
        assert_eq!(console.cores().len(), 1);
        assert_contains!(console.run("Process.waitall"), "=> []");
        console.terminal.type_line("exit");
        assert_eq!(console.terminal.expect_exit(), 0);
        wait_until("the core ended", || girb_testkit::cores_of(owner).is_empty());
    });
}

#[test]
fn every_provider_runs_a_tool() {
    for wire in [Wire::Responses, Wire::Anthropic, Wire::Gemini, Wire::Ollama] {
        let mut console = Scenario::in_project(Project::new(Ruby::newest()), wire).open(&[]);
        let results =
            console.results_of(evaluate("6 * 7").and_call("find_file", r#"{"pattern":"x"}"#));
        assert_eq!(results[0]["result"], "42", "{wire:?}");
        assert_contains!(console.message_for("qq and now?"), "and now?");
    }
}

#[test]
fn the_question_is_raw_text() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        console.run("41 + 1");
        for question in [r#"what's "this #{exit} def if ("#, "step", "== or eql?", "/users is 500?"]
        {
            assert!(console.message_for(&format!("qq {question}")).ends_with(question));
        }
        assert!(console.message_for("qq\u{3000}なぜ失敗した？").ends_with("\nなぜ失敗した？"));
        assert_eq!(
            console.terminal.screen().matches("=> 42").count(),
            1,
            "no echo after an answer"
        );
        assert_contains!(console.run("_"), "=> 42");
    });
}

#[test]
fn a_variable_named_qq_stays_ruby() {
    in_every_console(|repl| {
        let mut console = repl.scenario().open(&[]);
        assert_contains!(console.run("qq = 1"), "=> 1");
        assert_contains!(console.run("qq += 2"), "=> 3");
        assert_contains!(console.run("qq * 2"), "=> 6");
        assert_contains!(console.run("qq"), "=> 3");
        assert!(console.model.requests().is_empty());
        assert!(console.message_for("qq what is it?").ends_with("what is it?"));
    });
}

#[test]
fn ctrl_space_asks_and_can_be_rebound() {
    in_every_console(|repl| {
        let scenario = repl.scenario();
        // With IRB's defaults, completion menu included.
        scenario.project.write(scenario.project.home().join(".irbrc"), "");
        let mut console = scenario.open(&[]);
        for (key, question) in [(CTRL_SPACE, "why isn't it 名"), ("\x07", "and now")] {
            console.script([Step::text("Because.")]);
            if repl.is_pry {
                // GNU Readline drops a Ctrl+Space that arrives together with other keys.
                console.terminal.press(question);
                console.terminal.expect(question);
                console.terminal.press(key);
            } else {
                console.terminal.press(&format!("{question}{key}"));
            }
            assert_contains!(console.prompt(), "Because.");
            assert!(console.last_request().last_user_text().ends_with(&format!("\n{question}")));
            console.run(r#"Girb.configuration.ask_key = "C-g""#);
        }
    });
}

#[test]
fn binding_girb_and_binding_irb_work_under_exec() {
    let program = "def greet(name)\n  @count = 2\n  binding.OPEN\nend\ngreet('Ada')\nexit 7\n";
    on_every_ruby(|ruby| {
        for opener in ["girb", "irb"] {
            let scenario =
                Scenario::new(ruby).with_file("my app.rb", &program.replace("OPEN", opener));
            let mut console = scenario.open(&["exec", "ruby", "my app.rb"]);
            let message = console.message_for("qq");
            assert_contains!(message, "my app.rb:3", "=> 3|   binding.", r#"name = "Ada""#);
            assert_contains!(message, "@count = 2", "Explain what the program is doing");
            let result = console.results_of(evaluate("return 5")).remove(0);
            assert!(result["error"].is_string(), "{result}");
            console.terminal.type_line("exit");
            assert_eq!(console.terminal.expect_exit(), 7);
        }
    });
}

#[test]
fn exec_loads_no_gem_and_no_console() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby);
        let report = "p Gem.loaded_specs.keys.sort, defined?(IRB), defined?(JSON)";
        let plain = scenario.project.command("ruby").args(["-w", "-e", report]).output().unwrap();
        let whole_probe = format!("$loaded = [Girb::Probe, Girb::Console]; {report}");
        let loaded = scenario.girb(&["exec", "ruby", "-w", "-e", &whole_probe]).output().unwrap();
        assert_eq!(loaded, plain);
    });
}

#[test]
fn piped_input_and_output_are_plain() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby);
        for step in
            [evaluate("gets; x + 1"), evaluate("File.write('out', '')"), Step::text("It is `3`.")]
        {
            scenario.model.push(step);
        }
        let mut command = scenario.girb(&["--noprompt"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"x = 2\nqq what's x + 1?\nx * 100\n").unwrap();
        let output = String::from_utf8(child.wait_with_output().unwrap().stdout).unwrap();
        assert_contains!(output, "→ 3", "It is `3`.", "200");
        assert_lacks!(output, "\x1b", "\r");
        let refusal = &scenario.model.requests()[2].tool_results()[0]["error"];
        assert_contains!(refusal, "no terminal");
        assert!(!scenario.project.root().join("out").exists());
    });
}

#[test]
fn without_a_model_it_prints_the_evidence() {
    let scenario = Scenario::new(Ruby::newest()).without_model().with_file("cart.rb", CART);
    let mut console = scenario.open(&["-r", "./cart"]);
    console.run("Cart.new([5, nil]).total");
    assert_contains!(console.run("qq"), "TypeError", "cart.rb:9", "price = nil", "OPENAI_API_KEY");
}

#[test]
fn slash_commands_call_no_model() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    assert_contains!(console.run("qq"), "no exception or stop");
    assert_contains!(console.run("qq /help"), "qq /context");
    assert_contains!(console.run("qq /modle"), "no command /modle");
    console.run("answer = 42");
    assert_contains!(
        console.run("qq /context"),
        "You are girb",
        "evaluate_code: Run",
        "answer = 42"
    );
    assert!(console.model.requests().is_empty());

    console.message_for("qq one");
    console.model.add_model("other");
    assert_contains!(console.run("qq /model compatible/other"), "The model is compatible/other.");
    console.message_for("qq two");
    console.message_for("qq three");
    assert_eq!(console.last_request().body["model"], "other");
    assert_contains!(
        console.run("qq /usage"),
        "1 call · 1,000",
        "other · 2 calls · 2,000 tokens in"
    );
}
