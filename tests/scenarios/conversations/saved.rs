//! Saving, resuming and managing conversations.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::*;

const GEM_FILE: &str = include_str!("../../fixtures/sessions/girb-gem.json");
const VERSION_1: &str = include_str!("../../fixtures/sessions/version-1.json");

#[test]
fn nothing_is_saved_until_an_id_is_set() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby);
        let mut console = scenario.piped();
        scenario.ask(&mut console, "before");
        assert_contains!(console.run("qq session status"), "is not saved");
        assert!(!scenario.project.root().join(".girb").exists());

        console.run("Girb.debug_session = :cart");
        assert_contains!(console.run("qq session status"), "1 question saved");
        scenario.ask(&mut console, "after");
        assert_eq!(scenario.answered_in("cart"), ["before", "after"]);
        assert_contains!(
            console.run("qq session status"),
            "2 questions saved in .girb/sessions/cart"
        );

        console.run("Girb.debug_session = 'other'");
        scenario.ask(&mut console, "elsewhere");
        assert_lacks!(scenario.last_body(), "About after");
        assert_contains!(console.run("qq session list"), "cart", "2 questions", "elsewhere");
        assert_contains!(console.run("qq session clear"), "deleted other");
        assert!(!scenario.session_path("other").exists());
        scenario.ask(&mut console, "anew");
        assert_lacks!(scenario.last_body(), "About elsewhere", "what changed");
        assert_eq!(scenario.answered_in("other"), ["anew"]);
    });
}

#[test]
fn the_file_is_private_and_ignored_by_git() {
    let scenario = on_wire(Wire::ChatCompletions).with_file(".girbrc", "Girb.debug_session = 'a'");
    scenario.ask(&mut scenario.piped(), "one");
    let mode = scenario.session_path("a").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);
    let git =
        |words: &str| scenario.project.command("git").args(words.split(' ')).output().unwrap();
    git("init");
    assert_eq!(String::from_utf8(git("status --porcelain").stdout).unwrap(), "?? .girbrc\n");
}

#[test]
fn a_conversation_resumes_with_the_same_provider_and_with_each_other() {
    let mut scenario = saving_as("tour");
    let wires = Wire::ALL.into_iter().flat_map(|wire| [wire, wire]);
    for (number, wire) in wires.enumerate() {
        scenario = scenario.switched_to(wire);
        let mut console = scenario.piped();
        console.run(&format!("visit = {number}"));
        scenario.script([evaluate("visit + 7000")]);
        let printed = scenario.ask(&mut console, &format!("stop {number}"));
        assert_eq!(printed.contains("Resumed tour"), number > 0, "{printed}");
        let body = scenario.last_body();
        for earlier in 0..number {
            assert_contains!(body, format!("About stop {earlier}."), 7000 + earlier);
        }
        let message = scenario.model.requests()[0].last_user_text();
        assert_contains!(message, "## Process", format!("visit = {number}"));
    }
}

#[test]
fn a_file_of_the_girb_gem_opens_on_every_wire() {
    for wire in Wire::ALL {
        let scenario = on_wire(wire).with_env("GIRB_SESSION", "late-fee");
        scenario.project.write(scenario.session_path("late-fee"), GEM_FILE);
        assert_contains!(scenario.ask(&mut scenario.piped(), "more"), "with 2 questions");
        let body = scenario.last_body();
        for once in ["two days early", "fee は -50 です", "'lone' for main", "Line: 13"] {
            assert_eq!(body.matches(once).count(), 1, "{once} in {body}");
        }
        let questions = ["why is the fee negative?", "次の行の fee は?", "more"];
        assert_eq!(scenario.answered_in("late-fee"), questions);
        let saved = scenario.project.read(scenario.session_path("late-fee"));
        assert_contains!(saved, "\"version\": 1", "c2lnbmVkLWE=", "2026-11-03T09:20:05Z");
        assert_lacks!(saved + &body, "Zq81mmT0pLw44xx");
    }
}

#[test]
fn version_1_opens_with_its_summary_and_its_cut_output() {
    let scenario = saving_as("fee").with_file(".girb/sessions/fee.json", VERSION_1);
    let mut console = scenario.piped();
    scenario.ask(&mut console, "more");
    assert_contains!(scenario.last_body(), "chasing a negative fee", "two days early");
    assert_lacks!(scenario.last_body(), "where is the fee set?");
    let detail = scenario.recall(&mut console, json!({"action": "get_ai_detail", "id": 1}));
    assert_eq!(detail["text"], "where is the fee set?\n\nIn loan.rb:12.");
    let output = scenario.recall(&mut console, json!({"action": "get_output", "id": 41007215}));
    assert_contains!(output, "due on the 5th");
}

#[test]
fn the_command_lists_shows_and_deletes() {
    let scenario = saving_as("unused")
        .with_file(".girb/sessions/fee.json", VERSION_1)
        .with_file(".girb/sessions/gem.json", GEM_FILE)
        .with_file(".girb/sessions/torn.json", "{")
        .with_file("package.json", "{}");
    let (list, _) = scenario.sessions(&[]);
    assert_contains!(list, "2 questions  where is the fee set?", "gem", "torn.json is damaged");
    let (shown, _) = scenario.sessions(&["show", "gem"]);
    assert!(shown.starts_with("# gem\n\n## why is the fee negative?\n\nThe book came back"));
    assert_contains!(shown, "<summary>2 steps</summary>", "```\ncode: days * 25\n→ ");
    assert_eq!(shown.matches("two days early").count(), 1);
    assert_eq!(scenario.project.read(".girb/sessions/gem.json"), GEM_FILE);

    assert_eq!(scenario.sessions(&["delete", "fee"]), ("Deleted fee.\n".into(), 0));
    for (arguments, problem) in [
        (["show", "fee"], "nothing is saved as"),
        (["delete", "fee"], "nothing is saved as"),
        (["delete", "../../package"], "not a valid id"),
    ] {
        let (printed, code) = scenario.sessions(&arguments);
        assert!(code == 2 && printed.contains(problem), "{printed}");
    }
    assert_eq!(scenario.project.read("package.json"), "{}");
}

#[test]
fn a_file_that_cannot_be_used_is_never_overwritten() {
    let (torn, newer) = (&VERSION_1[..200], r#"{"version": 2, "turns": "elsewhere"}"#);
    let scenario = saving_as("../../package")
        .with_file("package.json", "{}")
        .with_file(".girb/sessions/torn.json", torn)
        .with_file(".girb/sessions/newer.json", newer);
    let mut console = scenario.piped();
    assert_contains!(scenario.ask(&mut console, "one"), "not being saved", "not a valid id");
    console.run("Girb.debug_session = 'newer'");
    assert_contains!(scenario.ask(&mut console, "two"), "version 2, which needs a newer girb");
    console.run("qq session clear");
    console.run("Girb.debug_session = 'torn'");
    assert_contains!(scenario.ask(&mut console, "three"), "set aside as", "torn.json.damaged-1");

    assert_eq!(scenario.project.read("package.json"), "{}");
    assert_eq!(scenario.project.read(".girb/sessions/newer.json"), newer);
    assert_eq!(scenario.project.read(".girb/sessions/torn.json.damaged-1"), torn);
    assert_eq!(scenario.answered_in("torn"), ["three"]);
}

#[test]
fn idle_conversations_are_removed_only_when_the_user_sets_a_limit() {
    let scenario = saving_as("opened");
    for (id, days) in [("opened", 30), ("idle", 4000), ("recent", 6)] {
        let path = scenario.project.write(scenario.session_path(id), VERSION_1);
        let time = SystemTime::now() - Duration::from_secs(days * 86_400);
        File::open(path).unwrap().set_modified(time).unwrap();
    }
    let kept =
        || ["opened", "idle", "recent"].map(|id| fs::exists(scenario.session_path(id)).unwrap());
    assert_contains!(scenario.ask(&mut scenario.piped(), "one"), "Resumed opened");
    assert_eq!(kept(), [true, true, true]);
    scenario.project.write(".girbrc", "Girb.configure { |c| c.session_days = 7 }");
    let long_ago = SystemTime::now() - Duration::from_secs(30 * 86_400);
    File::open(scenario.session_path("opened")).unwrap().set_modified(long_ago).unwrap();
    assert_contains!(scenario.ask(&mut scenario.piped(), "again"), "Resumed opened");
    assert_eq!(kept(), [true, false, true]);
    scenario.project.write(".girbrc", "Girb.configure { |c| c.session_days = 5 }");
    scenario.ask(&mut scenario.piped(), "two");
    assert_eq!(kept(), [true, false, false]);
}
