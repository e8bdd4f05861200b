//! Each program in `programs/*.txt` fails, and a comment marks the line to blame.
//!
//! `# origin: TEXT` is the origin, whose reason includes TEXT. `# suspect` must be among the
//! suspects of a failure that has no origin, and `# first suspect` must lead them. Either may be
//! followed by `: TEXT` too.

use std::fmt::Write;

use girb_testkit::Ruby;
use serde_json::Value;

use crate::support::{place, project_with, report};

const MARKS: [&str; 3] = ["# origin", "# suspect", "# first suspect"];

fn mismatch(program: &str, failure: &Value) -> Option<String> {
    let (index, mark, reason) = program.lines().enumerate().find_map(|(index, line)| {
        MARKS.iter().find_map(|&mark| Some((index, mark, line.split_once(mark)?.1)))
    })?;
    let (expected, reason) =
        (format!("main.rb:{}", index + 1), reason.trim_start_matches([':', ' ']));
    let is_marked = |found: &Value| {
        place(found) == expected && found["reason"].as_str().is_some_and(|it| it.contains(reason))
    };
    let (origin, suspects) = (&failure["origin"], &failure["suspects"]);
    let holds = match mark {
        "# origin" => is_marked(origin),
        "# suspect" => origin.is_null() && suspects.as_array().into_iter().flatten().any(is_marked),
        _ => origin.is_null() && is_marked(&suspects[0]),
    };
    (!holds).then(|| format!("expected {expected}, got {origin}, {suspects}, {}", failure["error"]))
}

fn check(programs: &str) {
    let mut problems = String::new();
    // The Rubies take turns, so that each sees many kinds of program.
    for (section, ruby) in programs.split("\n=== ").skip(1).zip(Ruby::all().iter().cycle()) {
        let (title, program) = section.split_once('\n').expect("a title and a program");
        assert!(MARKS.iter().any(|mark| program.contains(mark)), "{title} has no mark");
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

#[test]
fn a_boolean_leads_to_the_check_that_decided_it() {
    check(include_str!("programs/verdicts.txt"));
}
