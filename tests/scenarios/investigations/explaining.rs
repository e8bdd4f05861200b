use std::process::Stdio;

use girb_scripted_model::{Step, Wire};
use girb_testkit::{Rails, Terminal, wait_until};
use serde_json::{Value, json};

use super::{girb, shop, shop_on};
use crate::support::{CTRL_C, Scenario, assert_contains, assert_lacks, evaluate, on_every_ruby};

/// The report, and the result of evaluating `code` in the process that failed.
#[track_caller]
fn evaluated(scenario: &Scenario, command: &[&str], code: &str) -> (Value, String) {
    [evaluate(code), Step::text("The key is a String.")]
        .into_iter()
        .for_each(|it| scenario.model.push(it));
    let report = girb(scenario, &[&["why", "--json"], command].concat()).json();
    let result = scenario.model.requests().pop().unwrap().tool_results().remove(0);
    (report, result["result"].as_str().unwrap_or_else(|| panic!("{result}")).to_owned())
}

fn is_running(pid: &str) -> bool {
    let state = std::process::Command::new("ps").args(["-o", "stat=", "-p", pid]).output();
    state.unwrap().stdout.trim_ascii().first().is_some_and(|state| *state != b'Z')
}

#[test]
fn the_model_evaluates_in_the_frame_that_raised_and_the_report_is_unchanged() {
    on_every_ruby(|ruby| {
        let scenario = shop_on(ruby);
        let (report, result) = evaluated(&scenario, &["app.rb"], "[name, price, Process.pid]");
        let pid = report["stdout"].as_str().unwrap().trim().strip_prefix("pid ").unwrap();
        assert_eq!(result, format!("[\"tea\", nil, {pid}]"));
        assert!(!is_running(pid));
        assert_eq!(report["answer"], "The key is a String.");
        assert_eq!(report["usage"]["calls"], 2);

        let question = scenario.model.requests()[0].last_user_text();
        assert_contains!(question, "because of lib/prices.rb:5", format!("pid {pid}"), "count = 3");
        assert_lacks!(question, "__girb", "From input");
        let plain = girb(&scenario, &["why", "--json", "--no-model", "app.rb"]).json();
        for field in ["status", "exit_code", "stderr", "failures"] {
            assert_eq!(report[field], plain[field]);
        }
        assert_eq!(scenario.model.requests().len(), 2);
    });
}

#[test]
fn a_test_that_fails_in_a_child_process_can_be_evaluated_in() {
    let test = "require 'minitest/autorun'
        class SumTest < Minitest::Test
          def test_sum
            sum = 2 + 3
            assert_equal 6, sum
          end
        end
        Minitest.after_run { 100.times { Integer('x') rescue nil } }";
    let rakefile = "task(:default) { IO.popen(%w[ruby sum_test.rb], &:read); abort 'failed' }";
    on_every_ruby(|ruby| {
        let scenario = shop_on(ruby).with_file("sum_test.rb", test).with_file("Rakefile", rakefile);
        let (report, result) = evaluated(&scenario, &["rake"], "\"#{sum} #{Process.pid} \"");
        let words: Vec<&str> = result.split(['"', ' ']).collect();
        assert_eq!([words[1], report["exit_code"].to_string().as_str()], ["5", "1"]);
        wait_until("the fork ends", || !is_running(words[2]));
    });
}

#[test]
fn the_frame_is_the_users_own_after_many_raises_and_other_threads_have_ended() {
    let program = "require 'shellwords'
        worker = Thread.new { sleep }
        5000.times { Integer('x') rescue nil }
        line = %q(say 'hi)
        Shellwords.split(line)";
    let scenario = shop().with_file("main.rb", program);
    assert_eq!(evaluated(&scenario, &["main.rb"], "[line.size, worker.alive?]").1, "[7, false]");
}

#[test]
fn piped_output_keeps_its_order_and_reaches_the_model_without_secrets() {
    let program = "$stdout.sync = true
        puts 'one'; warn 'two'; puts 'three'
        def pin(text) = Integer(text)
        password = %w[hunter 2222 blue].join
        pin(password)";
    let scenario = shop().with_file("main.rb", program);
    scenario.model.push(Step::text("Noted."));
    let merged = format!("{} why main.rb 2>&1", crate::support::GIRB);
    let output = scenario.project.command("sh").args(["-c", &merged]).output().unwrap();
    assert_contains!(
        String::from_utf8_lossy(&output.stdout),
        "one\ntwo\nthree\n",
        "hunter2222blue"
    );
    let question = scenario.model.requests()[0].last_user_text();
    assert_contains!(question, "one\ntwo\nthree\n", "ArgumentError");
    assert_lacks!(question, "hunter2222blue");
}

#[test]
fn a_rails_test_keeps_its_database() {
    let scenario = Scenario::in_project(Rails::app(), Wire::ChatCompletions).with_file(
        "test/count_test.rb",
        "require 'test_helper'
        class CountTest < ActiveSupport::TestCase
          test('counts') { wanted = -1; assert_equal wanted, Order.count }
        end",
    );
    let command = ["bin/rails", "test", "test/count_test.rb"];
    assert_eq!(evaluated(&scenario, &command, "[wanted, Order.count.class]").1, "[-1, Integer]");
}

#[test]
fn a_child_that_fails_does_not_hold_up_a_command_that_passes() {
    let scenario = shop();
    let finished = girb(&scenario, &["why", "sh", "-c", "ruby app.rb 2>&1 | cat; echo over"]);
    assert_eq!(finished.code, Some(0));
    assert_contains!(finished.stdout, "NoMethodError", "over");
    assert_eq!(scenario.model.requests().len(), 0);
}

#[test]
fn a_held_process_ends_when_girb_is_killed_during_an_evaluation() {
    for command in ["exec ruby app.rb", "ruby app.rb; exit 1"] {
        let scenario =
            shop().with_env("GIRB_CONFIRM", "never").with_env("GIRB_EVAL_TIMEOUT", "600");
        let scenario = scenario.with_env("TMPDIR", ".");
        scenario.model.push(evaluate("File.write('pid', \"#{$$}\\n\"); sleep"));
        let mut girb = scenario.girb(&["why", "sh", "-c", command]);
        let mut girb = girb.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let pid =
            || std::fs::read_to_string(scenario.project.root().join("pid")).unwrap_or_default();
        wait_until("the evaluation starts", || pid().ends_with('\n'));
        girb.kill().unwrap();
        girb.wait().unwrap();
        wait_until("the held process ends", || !is_running(pid().trim()));
    }
}

#[test]
fn a_terminal_takes_follow_up_questions_and_ctrl_c_stops_only_the_evaluation() {
    let scenario = shop().with_env("GIRB_CONFIRM", "never").with_env("GIRB_EVAL_TIMEOUT", "600");
    let stuck = evaluate("File.write('started', ''); sleep");
    let steps = [Step::text("First."), stuck, evaluate("count * 2"), Step::text("Second.")];
    steps.into_iter().for_each(|step| scenario.model.push(step));
    let mut terminal =
        Terminal::spawn(&scenario.girb(&["why", "--ask", "is it the key?", "app.rb"]));
    let shown = terminal.expect("qq>");
    let places = ["(NoMethodError)", "because of lib/prices.rb:5", "First."];
    assert!(places.map(|it| shown.find(it).unwrap_or_else(|| panic!("{shown}"))).is_sorted());
    assert_contains!(scenario.model.requests()[0].last_user_text(), "is it the key?");

    terminal.type_line("wait");
    wait_until("the evaluation starts", || scenario.project.root().join("started").exists());
    terminal.press(CTRL_C);
    assert_contains!(terminal.expect("qq>"), "Interrupted");
    terminal.type_line("and twice the count?");
    assert_contains!(terminal.expect("qq>"), "→ 6", "Second.");
    terminal.type_line("");
    assert_eq!(terminal.expect_exit(), 1);
    assert_eq!(terminal.raw_output().matches("in 'Object#total'").count(), 1);
}

#[test]
fn a_failure_with_no_process_left_is_still_explained() {
    let scenario = shop();
    scenario.model.push(Step::text("The disk is full."));
    let report =
        girb(&scenario, &["why", "--json", "sh", "-c", "echo no space >&2; exit 3"]).json();
    assert_eq!([&report["answer"], &report["exit_code"]], [&json!("The disk is full."), &json!(3)]);
    assert_contains!(scenario.model.requests()[0].last_user_text(), "standard error\nno space");
}

#[test]
fn girbrc_chooses_the_model_and_its_output_stays_out_of_the_json() {
    let girbrc = "puts 'loading'
        class Own < Girb::Providers::Base
          def chat(**) = Response.new(text: 'From my own provider.')
        end
        Girb.configure { _1.provider = Own.new }";
    let scenario = shop().without_model().with_file(".girbrc", girbrc);
    assert_eq!(
        girb(&scenario, &["why", "--json", "app.rb"]).json()["answer"],
        "From my own provider."
    );
}

#[test]
fn the_report_survives_a_model_that_is_absent_misconfigured_or_down() {
    let down = shop();
    down.model.push(Step::status(500, "down", &[]));
    let misconfigured = shop().without_model().with_env("GIRB_MODEL", "anthropic/claude-opus-5-5");
    let cases =
        [(shop().without_model(), "GIRB_MODEL"), (misconfigured, "API key"), (down, "unavailable")];
    for (scenario, line) in cases {
        let finished = girb(&scenario, &["why", "--json", "app.rb"]);
        let report = finished.json();
        assert_eq!((finished.code, &report["answer"]), (Some(1), &Value::Null));
        assert_eq!(report["failures"][0]["origin"]["line"], 5);
        assert_contains!(finished.stderr, line);
        assert_eq!(finished.stderr.trim().lines().count(), 1);
    }
}

#[test]
fn the_eval_script_scores_a_model_with_and_without_evidence() {
    let scenario = shop();
    let truth = json!({"error": "NoMethodError", "origin": ["lib/prices.rb:5"]});
    scenario.project.write("cases/apps/tea/truth.json", truth.to_string());
    scenario.project.write("cases/apps/tea/main.rb", super::APP);
    scenario.project.write("cases/apps/tea/lib/prices.rb", super::PRICES);
    scenario.model.repeat(Step::from_fn(|request| {
        match (request.user_texts()[0].contains("because of"), request.tool_results().is_empty()) {
            (true, true) => Step::call("verify_fix", super::fix_with(super::RIGHT)),
            (true, false) => Step::text("It is lib/prices.rb:5."),
            (false, _) => Step::text("It is lib/prices.rb:50."),
        }
    }));
    let (_, model) = scenario.model.env().into_iter().find(|it| it.0 == "GIRB_MODEL").unwrap();
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/eval/model.rb");
    let mut eval = scenario.project.command("ruby");
    eval.env("GIRB_EVAL_CASES", "cases").args([
        script,
        crate::support::GIRB,
        "ruby",
        "ruby",
        &model,
    ]);
    let output = eval.output().unwrap();
    assert_contains!(
        String::from_utf8_lossy(&[output.stdout, output.stderr].concat()),
        "with evidence:    1 of 1 causes found, 1 of 1 fixes verified, 2 model calls",
        "without evidence: 0 of 1 causes found, 0 of 1 fixes verified, 2 model calls",
    );
}

#[test]
fn a_secret_is_hidden_under_a_parameters_other_name() {
    let program =
        "def login(user, pw) = pw.upcse\npassword = 'kq7' + 'zr41xw9'\nlogin('ann', password)\n";
    let scenario = shop().with_file("login.rb", program);
    let report = scenario.mcp(&[]).call("why", json!({"command": "ruby login.rb"}));
    assert_contains!(report["failures"], "[redacted: 10 chars]");
    assert_lacks!(report, "kq7zr41xw9");
}

#[test]
fn a_flag_after_the_command_is_not_taken_silently() {
    let scenario = shop();
    let refused = girb(&scenario, &["why", "app.rb", "--no-model"]);
    assert_eq!((refused.code, &*refused.stdout), (Some(2), ""));
    assert_contains!(refused.stderr, "--no-model comes after the command");
    assert!(scenario.model.requests().is_empty());
    let passed = girb(&scenario, &["why", "--no-model", "app.rb", "--json"]);
    assert_contains!(passed.stderr, "--json is passed to the command");
    assert_lacks!(
        girb(&scenario, &["why", "--no-model", "--", "app.rb", "--json"]).stderr,
        "girb: "
    );
}
