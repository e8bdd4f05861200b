//! Each program in `programs/*.txt` fails, and a comment marks the line to blame.
//!
//! `# origin: TEXT` is the origin, whose reason includes TEXT. `# suspect` must be among the
//! suspects of a failure that has no origin.

use std::fmt::Write;

use girb_testkit::Ruby;
use serde_json::Value;

use crate::support::{place, places, project_with, report};

fn mismatch(program: &str, failure: &Value) -> Option<String> {
    let (index, line) = program
        .lines()
        .enumerate()
        .find(|(_, line)| line.contains("# origin") || line.contains("# suspect"))?;
    let expected = format!("main.rb:{}", index + 1);
    let origin = &failure["origin"];
    let holds = match line.split_once("# origin") {
        Some((_, reason)) => {
            let reason = reason.trim_start_matches([':', ' ']);
            place(origin) == expected
                && origin["reason"].as_str().is_some_and(|it| it.contains(reason))
        }
        None => origin.is_null() && places(&failure["suspects"]).contains(&expected),
    };
    let suspects = places(&failure["suspects"]);
    (!holds)
        .then(|| format!("expected {expected}, got {origin}, {suspects:?}, {}", failure["error"]))
}

fn check(programs: &str) {
    let mut problems = String::new();
    // The Rubies take turns, so that each sees many kinds of program.
    for (section, ruby) in programs.split("\n=== ").skip(1).zip(Ruby::all().iter().cycle()) {
        let (title, program) = section.split_once('\n').expect("a title and a program");
        assert!(
            program.contains("# origin") || program.contains("# suspect"),
            "{title} has no mark"
        );
        let report = report(&project_with(ruby, program), &["main.rb"]);
        if let Some(problem) = mismatch(program, &report["failures"][0]) {
            writeln!(problems, "{title} (Ruby {}): {problem}", ruby.version)
                .expect("it is a string");
        }
    }
    assert!(problems.is_empty(), "\n{problems}");
}

#[test]
fn values_are_followed_to_their_birth() {
    check(include_str!("programs/flows.txt"));
}

#[test]
fn each_kind_of_error_blames_the_right_value() {
    check(include_str!("programs/faults.txt"));
}

#[test]
fn values_are_followed_through_collections() {
    check(include_str!("programs/collections.txt"));
}
