//! Saved runs: their files, the questions that they answer, their replay, and the report's other forms.

mod files;
mod formats;
mod queries;
mod replay;

use std::process::Command;

use girb_testkit::{Project, Ruby, checkout};
use serde_json::Value;

use crate::support::{girb, report, run, text};

/// A suite of four tests, of which the third fails.
fn shop(ruby: &Ruby) -> Project {
    let project = Project::new(ruby);
    for name in ["cart.rb", "cart_test.rb"] {
        let fixture = checkout().join("tests/fixtures/runs/shop").join(name);
        project.write(name, std::fs::read(fixture).unwrap());
    }
    project
}

/// The shop once its run is saved, with other source and no Ruby. Returns the live report too.
fn shop_afterwards(ruby: &Ruby) -> (Project, Value) {
    let mut project = shop(ruby);
    let live = report(&project, &["cart_test.rb"]);
    project.write("cart.rb", "# Gone.\n");
    project.write(".girbrc", "abort 'nothing may run this'");
    project.set_env("PATH", "/nowhere");
    (project, live)
}

#[track_caller]
fn printed(command: Command) -> String {
    let output = run(command);
    assert!(output.status.success(), "{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stdout)
}

#[track_caller]
fn ask(project: &Project, question: &[&str]) -> Value {
    let answer = printed(girb(project, &[&["query", "--json"], question].concat()));
    serde_json::from_str(&answer).unwrap()
}

/// What girb says as it exits with 2.
#[track_caller]
fn refusal(project: &Project, arguments: &[&str]) -> Value {
    let output = run(girb(project, arguments));
    assert_eq!(output.status.code(), Some(2), "{}{}", text(&output.stdout), text(&output.stderr));
    text(&output.stderr).into()
}

/// Some fields of each result, with a space between them.
fn rows(answer: &Value, fields: &[&str]) -> Vec<String> {
    let plain = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let row = |result: &Value| Vec::from_iter(fields.iter().map(|it| plain(&result[it]))).join(" ");
    answer["results"].as_array().unwrap().iter().map(row).collect()
}
