use girb_scripted_model::Step;
use girb_testkit::{Terminal, wait_until};
use serde_json::json;

use super::{PRICES, RIGHT, WRONG, edit_to, fix_with, girb, shop};
use crate::support::{Scenario, assert_contains, assert_lacks, held};

fn trying(lookup: &str) -> Step {
    Step::call("verify_fix", fix_with(lookup))
}

fn scripted(scenario: Scenario, steps: impl IntoIterator<Item = Step>) -> Scenario {
    steps.into_iter().for_each(|step| scenario.model.push(step));
    scenario
}

fn at_the_question(scenario: &Scenario) -> (Terminal, String) {
    let mut terminal = Terminal::spawn(&scenario.girb(&["why", "--fix", "app.rb"]));
    let shown = terminal.expect("[y/N/a]");
    (terminal, shown)
}

#[test]
fn a_wrong_edit_is_followed_by_a_right_one_which_is_applied_on_confirmation() {
    let scenario = scripted(shop(), [trying(WRONG), trying(RIGHT), Step::text("A String key.")]);
    let (mut terminal, shown) = at_the_question(&scenario);
    assert_contains!(shown, "not verified", "A String key.", format!("+    {RIGHT}"), "Verified");
    assert_eq!(scenario.project.read("lib/prices.rb"), PRICES);
    terminal.type_line("y");
    terminal.expect("Applied.");
    assert_eq!(terminal.expect_exit(), 1);
    assert_eq!(girb(&scenario, &["why", "app.rb"]).code, Some(0));
    let retry = &scenario.model.requests()[1].tool_results()[0];
    assert_contains!(retry["after"]["failures"][0]["origin"], "TEA");
}

#[test]
fn a_fix_is_not_applied_when_declined_or_when_the_file_has_changed() {
    let changed = format!("{PRICES}# mine\n");
    for (answer, text, reason) in [("n", PRICES, "declined"), ("y", &changed, "changed meanwhile")]
    {
        let scenario = scripted(shop(), [trying(RIGHT), Step::text("Done.")]);
        let (mut terminal, _) = at_the_question(&scenario);
        scenario.project.write("lib/prices.rb", text);
        terminal.type_line(answer);
        terminal.expect(reason);
        terminal.expect_exit();
        assert_eq!(scenario.project.read("lib/prices.rb"), text);
    }
}

#[test]
fn without_a_terminal_it_is_applied_only_if_confirmation_is_off() {
    for (confirm, applied) in [("risky", false), ("never", true)] {
        let scenario = shop().with_env("GIRB_CONFIRM", confirm);
        let scenario = scripted(scenario, [trying(RIGHT), Step::text("Done.")]);
        let fix = girb(&scenario, &["why", "--fix", "--json", "app.rb"]).json()["fix"].take();
        assert_eq!([&fix["verified"], &fix["applied"]], [true, applied]);
        assert_contains!(fix["diff"], RIGHT);
        assert_eq!(scenario.project.read("lib/prices.rb").contains(RIGHT), applied);
    }
}

#[test]
fn neither_the_models_word_nor_another_command_verifies_a_fix() {
    let easier = json!({"command": ["grep", "upcase", "lib/prices.rb"], "edits": [edit_to(WRONG)]});
    let calls = Step::calls([("verify_fix", easier), ("edit_file", edit_to(WRONG))]);
    let steps = [calls, Step::text("Fixed!"), Step::text("Really fixed!")];
    let scenario = scripted(shop().with_env("GIRB_CONFIRM", "never"), steps);
    let fix = girb(&scenario, &["why", "--fix", "--json", "app.rb"]).json()["fix"].take();
    assert_eq!([&fix["verified"], &fix["applied"]], [false, false]);
    assert_eq!(scenario.project.read("lib/prices.rb"), PRICES);
    assert_contains!(scenario.model.requests()[2].last_user_text(), "No fix has been verified");
}

#[test]
fn tries_end_at_the_step_limit() {
    let scenario = shop().with_file(".girbrc", "Girb.configure { _1.max_steps = 2 }");
    scenario.model.repeat(trying(WRONG));
    let finished = girb(&scenario, &["why", "--fix", "app.rb"]);
    assert_contains!(finished.stdout, "Not verified, so nothing was changed");
    assert_eq!(scenario.model.requests().len(), 2);
}

#[test]
fn the_console_verifies_and_edits_unless_the_file_changed_in_between() {
    let scenario = shop().with_env("GIRB_CONFIRM", "never").with_env("GIRB_SESSION", "tea");
    let mut console = scenario.open(&[]);
    let verify = || {
        Step::call(
            "repl",
            json!({"code": format!("(await verify_fix({})).verified", fix_with(RIGHT))}),
        )
    };
    assert_contains!(console.results_of(verify())[0], "true");
    assert_lacks!(json!(console.last_request().tool_names()), "verify_fix");
    console.project.write("lib/prices.rb", format!("{PRICES}# mine\n"));
    assert_contains!(
        console.call("edit_file", edit_to(RIGHT)),
        "changed since this edit was verified"
    );

    console.script([verify(), Step::call("edit_file", edit_to(RIGHT)), Step::text("Fixed.")]);
    assert_contains!(console.run("qq fix it"), "verified.", "Fixed.");
    assert_contains!(console.project.read("lib/prices.rb"), RIGHT);
    let mut show = console.project.command(crate::support::GIRB);
    let markdown = show.args(["sessions", "show", "tea"]).output().unwrap().stdout;
    assert_contains!(String::from_utf8_lossy(&markdown), "Fixed.\n\n```diff\n--- a/lib/prices.rb");
}

#[test]
fn an_edit_that_adds_a_risky_call_is_shown_and_asked_about_before_it_runs() {
    let scenario = shop();
    let outside = scenario.project.home().join("written");
    let risky = format!("File.write({outside:?}, ''); {RIGHT}");
    let steps = [trying(&risky), Step::text("I may not."), Step::text("Still not.")];
    let scenario = scripted(scenario, steps);
    let finished = girb(&scenario, &["why", "--fix", "app.rb"]);
    assert_contains!(finished.stdout, "+    File.write(", "no fix was tried");
    assert_contains!(scenario.model.requests()[1].tool_results()[0], "file writes");
    assert!(!outside.exists());
}

#[test]
fn keys_pressed_while_the_model_works_do_not_apply_a_fix() {
    let (answer, release) = held(Step::text("Done."));
    let scenario = scripted(shop(), [trying(RIGHT), answer]);
    let mut terminal = Terminal::spawn(&scenario.girb(&["why", "--fix", "app.rb"]));
    terminal.expect("verified.");
    terminal.press("yes\r");
    wait_until("the keys are echoed", || terminal.raw_output().contains("yes"));
    drop(release);
    terminal.expect("[y/N/a]");
    terminal.type_line("n");
    terminal.expect("you declined");
    assert_eq!(scenario.project.read("lib/prices.rb"), PRICES);
}
