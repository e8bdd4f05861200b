//! What the user sees.

use girb_scripted_model::Step;
use girb_terminal::display_width;
use girb_testkit::{Ruby, Terminal};

use crate::support::*;

/// The bytes that girb wrote for one question, between two lines of the console's own.
fn raw_answer(console: &mut Console) -> String {
    console.run("qq go");
    let raw = console.terminal.raw_output();
    raw[raw.find("Thinking").unwrap()..raw.rfind("cost unknown").unwrap()].to_owned()
}

#[test]
fn control_sequences_are_shown_and_not_executed() {
    let mut console = Scenario::new(Ruby::newest()).open(&[]);
    let hostile = evaluate("print \"\x1b]0;title\x07\"; raise \"\x1b[2J\"");
    console.script([hostile, Step::text("Now \x1b[2J\x1b]52;c;eA==\x07 gone")]);
    assert_lacks!(raw_answer(&mut console), "\x1b[2J", "\x1b]", "\x07");
    assert_contains!(console.terminal.screen(), "[2J", "gone");
}

#[test]
fn colour_is_used_unless_no_color_is_set() {
    let colour = regex::Regex::new("\x1b\\[[0-9;]*m").unwrap();
    for (no_color, expected) in [("", true), ("1", false)] {
        let mut console = Scenario::new(Ruby::newest()).with_env("NO_COLOR", no_color).open(&[]);
        console.script([evaluate("1"), Step::text("Use:\n\n```ruby\ndef a = :b\n```\n")]);
        assert_eq!(colour.is_match(&raw_answer(&mut console)), expected);
        assert_lacks!(console.terminal.screen(), "Thinking", "○");
    }
}

#[test]
fn a_narrow_window_gets_one_line_for_each_call() {
    let scenario = Scenario::new(Ruby::newest());
    let terminal = Terminal::spawn_with_width(&scenario.girb(&[]), 40);
    let mut console = scenario.attach(terminal);
    console.script([
        evaluate("'名前' * 40 # とても長い説明です"),
        Step::text("原因は価格です。".repeat(9)),
    ]);
    let screen = console.run("qq go");
    let lines: Vec<&str> = screen.lines().filter(|line| !line.contains("tokens in")).collect();
    assert!(lines.iter().all(|line| display_width(line) <= 40), "{screen}");
    assert_eq!(lines.iter().filter(|line| line.contains("名前")).count(), 1, "{screen}");
}

#[test]
fn girbs_own_lines_break_between_words() {
    let scenario = Scenario::new(Ruby::newest()).without_model();
    let terminal = Terminal::spawn_with_width(&scenario.girb(&[]), 60);
    let shown = scenario.attach(terminal).run("qq why?");
    assert_contains!(shown, "No model is configured. Set OPENAI_API_KEY,\nANTHROPIC_API_KEY");
}
