//! Frames and objects that are harder to look into than most.

use girb_scripted_model::Step;
use serde_json::json;

use crate::support::*;

const BASKET: &str = "module Timed
  def total = super
end

class Basket
  prepend Timed

  def total(from = 1)
    [300, 450].drop(from).sum
  end
end
";

#[test]
fn a_prepended_method_shows_what_super_reaches() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).with_file("basket.rb", BASKET);
        let mut console = scenario.open(&["-r", "./basket"]);
        console.run("basket = Basket.new");
        for target in ["Basket#total", "basket.total"] {
            let source = console.call("get_source", json!({"target": target}));
            assert_eq!([&source["owner"], &source["location"]], ["Timed", "basket.rb:2"]);
            let behind = &source["super"][0];
            assert_eq!([&behind["owner"], &behind["location"]], ["Basket", "basket.rb:8"]);
            assert_contains!(behind["source"], "drop(from)");
        }
        let listed =
            console.call("list_methods", json!({"expression": "basket", "pattern": "total"}));
        assert_contains!(listed["methods"]["Timed"], "total");
        assert_contains!(
            listed["methods"]["Basket"],
            "at basket.rb:8, reached by super from Timed"
        );
    });
}

#[test]
fn a_blocks_implicit_parameter_can_be_read() {
    in_every_console(|repl| {
        let version = repl.ruby.version.as_str();
        let stop = if repl.is_pry { "require 'pry'; binding.pry" } else { "binding.irb" };
        for name in ["_1", "it"].into_iter().filter(|name| *name == "_1" || version >= "3.4") {
            let program = format!("[17 * 181].each do\n  {name}.positive?\n  {stop}\nend\n");
            let mut console =
                repl.scenario().with_file("app.rb", &program).open(&["exec", "app.rb"]);
            console.run("other = 1");
            let message = console.message_for("qq what is it?");
            let code = format!("['é', \"#{{{name}}}\", {name} + 1, [5].map {{ {name} * 2 }}]");
            let result = console.call("evaluate_code", json!({"code": code}));
            if name == "it" && version.starts_with("3.4") {
                assert_contains!(message, "it = (Ruby 3.4 gives no way to read `it`");
                assert_contains!(result["error"], "Ruby 3.4 gives no way to read `it`");
            } else {
                assert_contains!(message, format!("{name} = 3077"));
                assert_eq!(result["result"], r#"["é", "3077", 3078, [10]]"#, "{result}");
            }
        }
    });
}

#[test]
fn a_timeout_under_a_fiber_scheduler_ends_only_the_evaluation() {
    on_every_ruby(|ruby| {
        let program = include_str!("../../fixtures/fibers/stop.rb");
        let scenario = Scenario::new(ruby)
            .with_env("GIRB_EVAL_TIMEOUT", "1")
            .with_file("scheduler.rb", include_str!("../../fixtures/fibers/scheduler.rb"))
            .with_file("stop.rb", program)
            .with_file("launched.rb", &program.replace("binding.irb", ""));
        let endless = json!({"code": "loop { sleep 0.1 }"});

        let mut client = scenario.mcp(&[]);
        let command =
            json!({"command": ["launched.rb"], "breakpoints": ["launched.rb:18"], "wait": 60});
        client.call("launch", command);
        let (Ok(result) | Err(result)) = client.try_call("evaluate_code", endless.clone());
        assert_contains!(result, "Timed out");
        let mut replies = String::new();
        for _ in 0..60 {
            replies +=
                &client.call("run_debug_command", json!({"command": "continue"})).to_string();
            if replies.contains("exited") {
                break;
            }
        }
        assert_contains!(replies, "packed 3 lines");

        scenario.model.push(Step::call("evaluate_code", endless));
        scenario.model.push(Step::text("It never ends."));
        let input =
            std::fs::File::open(scenario.project.write("typed", "qq look\nexit\n")).unwrap();
        let output = printed(scenario.girb(&["exec", "stop.rb"]).stdin(input));
        assert_contains!(output, "Timed out", "It never ends.", "packed 3 lines");
    });
}

#[test]
fn with_tty_a_prompt_reads_the_terminal_and_the_program_its_input() {
    on_every_ruby(|ruby| {
        for stop in ["binding.irb", "require 'debug'; debugger", "require 'pry'; binding.pry"] {
            let program =
                format!("first = gets\n{stop}\nputs \"left: #{{$stdin.read.inspect}}\"\n");
            let scenario = Repl { ruby, is_pry: stop.contains("pry"), irb: None }.scenario();
            let scenario = scenario.with_file("app.rb", &program);
            let mut command = scenario.project.command("sh");
            command.args(["-c", r#"printf 'a\nb\nc\n' | "$0" exec --tty app.rb"#, GIRB]);
            let mut console = scenario.attach(girb_testkit::Terminal::spawn(&command));
            assert_contains!(console.message_for("qq what was read?"), r#"first = "a\n""#);

            console.script([evaluate("File.write('out', '')"), Step::text("Done.")]);
            console.terminal.type_line("qq write");
            console.terminal.expect("[y/N");
            console.terminal.type_line("y");
            assert_contains!(console.prompt(), "Done.");
            assert!(console.project.root().join("out").exists());

            console.terminal.type_line(if stop.contains("debug") { "continue" } else { "exit" });
            console.terminal.expect(r#"left: "b\nc\n""#);
        }
    });
}

#[test]
fn an_exception_with_odd_overrides_goes_with_the_question() {
    let program = "class Odd < StandardError
  def equal?(_) = false
  def hash = raise('no hash')
  def inspect = raise('no inspect')
  def message = $asking ? raise('no message') : super
  def backtrace = $asking ? 7 : super
  def cause = $asking ? self : nil
end

def ship(weight) = raise(Odd, 'too heavy')
";
    in_every_console(|repl| {
        let mut console = repl.scenario().with_file("odd.rb", program).open(&["-r", "./odd"]);
        console.run("ship(99)");
        console.run("$asking = true");
        assert_contains!(console.message_for("qq"), "Odd: too heavy", "odd.rb:10", "weight = 99");
    });
}
