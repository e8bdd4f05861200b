use girb_scripted_model::Step;
use serde_json::json;

use super::{PRICES, RIGHT, WRONG, edit_to, fix_with, shop};
use crate::support::{assert_contains, assert_lacks};

const PRICES_TEST: &str = r#"require "minitest/autorun"
require_relative "../lib/prices"

class PricesTest < Minitest::Test
  def test_string = assert_equal(4, Prices.of("tea"))
  def test_symbol = assert_equal(4, Prices.of(:tea))
end
"#;

#[test]
fn only_a_failure_that_turns_into_a_pass_is_verified() {
    let scenario = shop().with_file("fine.rb", "puts :fine\n");
    let mut client = scenario.mcp(&[]);
    let right = client.call("verify_fix", fix_with(RIGHT));
    assert_eq!([&right["verified"], &right["notes"]], [&json!(true), &json!([])]);
    assert_eq!(right["before"]["failures"][0]["origin"]["file"], "lib/prices.rb");
    assert_contains!(right["after"]["stdout"], "12");
    assert_contains!(right["diff"], "-    TABLE[name]", format!("+    {RIGHT}"));
    assert_lacks!(right, "girb-fix-");

    let wrong = client.call("verify_fix", fix_with(WRONG));
    assert_eq!([&wrong["verified"], &wrong["after"]["status"]], [&json!(false), &json!("failed")]);
    let idle =
        client.call("verify_fix", json!({"command": ["ruby fine.rb"], "edits": [edit_to(RIGHT)]}));
    assert_eq!(idle["verified"], false);
    assert_contains!(idle["notes"], "did not reproduce");
    assert_eq!(scenario.project.read("lib/prices.rb"), PRICES);
}

#[test]
fn runs_touch_neither_the_project_nor_each_other() {
    let script = "seen = File.size('runs.txt') > 0\nFile.write('runs.txt', 'x')\nexit seen\n";
    let scenario = shop().with_file("once.rb", script).with_file("runs.txt", "");
    // As for a script that lies in the temporary folder itself.
    let scenario = scenario.with_env("TMPDIR", ".");
    let arguments = json!({"command": ["ruby", "once.rb"], "edits": [edit_to(RIGHT)]});
    assert_eq!(scenario.mcp(&[]).call("verify_fix", arguments)["verified"], false);
    assert_eq!(scenario.project.read("runs.txt"), "");
}

#[test]
fn absolute_paths_lead_to_the_copy_and_git_works_there() {
    let scenario = shop();
    let root = scenario.project.root().to_str().unwrap().to_owned();
    let git = "git init -q && git add app.rb && git -c user.name=a -c user.email=a@b commit -qm a";
    assert!(scenario.project.command("sh").args(["-c", git]).status().unwrap().success());
    let script = format!("git cat-file -e HEAD && git add lib && ruby {root}/app.rb");
    let mut edit = edit_to(RIGHT);
    edit["path"] = format!("{root}/lib/prices.rb").into();
    let arguments = json!({"command": ["sh", "-c", script], "edits": [edit]});
    let result = scenario.mcp(&[]).call("verify_fix", arguments);
    assert_eq!(result["verified"], true, "{result}");
    let staged = scenario.project.command("git").arg("ls-files").output().unwrap().stdout;
    assert_eq!(staged, b"app.rb\n");
}

#[test]
fn a_changed_test_and_a_newly_failing_example_are_named() {
    let scenario = shop().with_file("test/prices_test.rb", PRICES_TEST);
    let mut client = scenario.mcp(&[]);
    let mut verify = |edit| {
        let arguments = json!({"command": ["ruby", "test/prices_test.rb"], "edits": [edit]});
        client.call("verify_fix", arguments)
    };
    let cheat = verify(json!({"path": "test/prices_test.rb", "old": "\"tea\"", "new": ":tea"}));
    assert_eq!(cheat["changed_tests"], json!(["test/prices_test.rb"]));
    assert_contains!(cheat["notes"], "the test itself");
    let swap = verify(json!({"path": "lib/prices.rb", "old": "tea: 4", "new": "\"tea\" => 4"}));
    assert_eq!(swap["verified"], false);
    assert_eq!(swap["newly_failing"], json!(["PricesTest#test_symbol"]));
}

#[test]
fn bad_edits_and_commands_are_errors() {
    let scenario = shop();
    let diary = scenario.project.write(scenario.project.home().join("diary.txt"), "dear");
    std::os::unix::fs::symlink(diary, scenario.project.root().join("link.txt")).unwrap();
    let mut client = scenario.mcp(&[]);
    let edit = |path: &str, old: &str| json!([{"path": path, "old": old, "new": "x"}]);
    let mistakes = [
        ("edits", json!([]), "change nothing"),
        ("edits", edit("app.rb", "absent"), "not found"),
        ("edits", edit("gone.rb", "a"), "does not exist"),
        ("edits", edit("../home/diary.txt", "dear"), "outside"),
        ("edits", edit("link.txt", "dear"), "outside"),
        ("command", json!([]), "no command"),
        ("command", json!(["no-such-program"]), "no such command"),
        ("timeout", json!(0), "above 0"),
    ];
    for (field, value, reason) in mistakes {
        let mut arguments = fix_with(RIGHT);
        arguments[field] = value;
        assert_contains!(
            client.failure("verify_fix", arguments)["error"],
            format!("{field}: "),
            reason
        );
    }
    assert_contains!(
        scenario.mcp(&["--read-only"]).failure("verify_fix", fix_with(RIGHT)),
        "Not run"
    );
}

#[test]
fn the_why_tool_reports_a_run_and_then_its_values() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    assert_contains!(client.failure("why", json!({"expression": "price"})), "no run");
    let report = client.call("why", json!({"command": ["ruby", "app.rb"]}));
    assert_eq!(report["failures"][0]["origin"]["line"], 5);
    assert_eq!(
        client.call("why", json!({"expression": "price"}))["origin"]["file"],
        "lib/prices.rb"
    );
    assert_contains!(client.failure("why", json!({"expression": "nowhere"})), "expression: ");
}

#[test]
fn the_console_asks_before_it_runs_a_command_again() {
    let mut console = shop().open(&[]);
    console
        .script([Step::call("why", json!({"command": ["ruby", "app.rb"]})), Step::text("Done.")]);
    console.terminal.type_line("qq why does it fail");
    assert_contains!(console.terminal.expect("[y/N/a]"), "subprocesses", "ruby app.rb");
    assert_contains!(console.run("y"), "because of lib/prices.rb:5");
}

#[test]
fn only_a_verified_fix_is_applied_and_its_reply_is_short() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    let mut apply = |lookup| {
        let mut arguments = fix_with(lookup);
        arguments["apply"] = true.into();
        client.call("verify_fix", arguments)
    };
    let wrong = apply(WRONG);
    assert_eq!(wrong["verdict"], "not verified. The command still fails with the edits.");
    assert_eq!(scenario.project.read("lib/prices.rb"), PRICES);
    let right = apply(RIGHT);
    assert_eq!(
        [&right["verdict"], &right["applied"]],
        [&json!("verified and applied."), &json!(true)]
    );
    assert_contains!(scenario.project.read("lib/prices.rb"), RIGHT);
    assert!(right.to_string().len() < 1500, "{right}");
}

#[test]
fn the_console_says_that_a_fix_will_be_written_before_it_asks() {
    let mut console = shop().open(&[]);
    let mut arguments = fix_with(RIGHT);
    arguments["apply"] = true.into();
    console.script([Step::call("verify_fix", arguments), Step::text("Done.")]);
    console.terminal.type_line("qq fix it");
    assert_contains!(console.terminal.expect("[y/N/a]"), "file writes", RIGHT);
    console.run("n");
    assert_eq!(console.project.read("lib/prices.rb"), PRICES);
}

#[test]
fn an_agent_needs_no_key_from_the_report_to_the_verified_fix() {
    let scenario = shop().without_model();
    let mut client = scenario.mcp(&[]);
    assert_contains!(client.call("why", json!({"command": "ruby app.rb"})), "lib/prices.rb:5");
    client.call("launch", json!({"command": "ruby app.rb"}));
    assert_eq!(client.call("evaluate_code", json!({"code": "count + 1"}))["result"], "4");
    let concluded = client.call("debug", super::last_step(json!({"confidence": "certain"})));
    assert_eq!(concluded["status"], "certain_confidence_proceed_with_fix");
    assert_eq!(client.call("verify_fix", fix_with(RIGHT))["verified"], true);
    assert!(scenario.model.requests().is_empty());
}
