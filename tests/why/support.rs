//! Runs `girb why` and reads its report.

use std::net::TcpListener;
use std::process::{Command, Output};
use std::sync::LazyLock;

use girb_testkit::{Project, Ruby};
use serde_json::Value;

/// Stands where a provider would be. No test here asks a model.
static PROVIDER: LazyLock<TcpListener> =
    LazyLock::new(|| TcpListener::bind("127.0.0.1:0").expect("a loopback port"));

pub fn girb(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_girb"));
    let address = PROVIDER.local_addr().expect("it is bound");
    command.env("GIRB_BASE_URL", format!("http://{address}"));
    command.args(arguments);
    command
}

pub fn girb_why(project: &Project, arguments: &[&str]) -> Command {
    girb(project, &[&["why", "--no-model"], arguments].concat())
}

pub fn run(mut command: Command) -> Output {
    command.output().expect("the command starts")
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
pub fn report(project: &Project, arguments: &[&str]) -> Value {
    let output = run(girb_why(project, &[&["--json"], arguments].concat()));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|error| {
        panic!("{error}: {}{}", text(&output.stdout), text(&output.stderr))
    });
    assert_eq!(output.status.code(), Some(i32::from(report["status"] != "passed")), "{report:#}");
    report
}

pub fn project_with(ruby: &Ruby, program: &str) -> Project {
    let project = Project::new(ruby);
    project.write("main.rb", program);
    project
}

#[track_caller]
pub fn report_on(program: &str) -> Value {
    report(&project_with(Ruby::newest(), program), &["main.rb"])
}

/// The oldest and the newest Ruby, which differ in their parsers.
pub fn both_parsers() -> [&'static Ruby; 2] {
    [&Ruby::all()[0], Ruby::newest()]
}

/// A place in a report, as `file:line`.
pub fn place(location: &Value) -> String {
    match location["file"].as_str() {
        Some(file) => format!("{file}:{}", location["line"]),
        None => "nowhere".to_owned(),
    }
}

pub fn places(list: &Value) -> Vec<String> {
    list.as_array().into_iter().flatten().map(place).collect()
}

#[track_caller]
pub fn assert_origin(failure: &Value, expected: &str) {
    assert_eq!(place(&failure["origin"]), expected, "{failure:#}");
}

#[track_caller]
pub fn assert_says(value: &Value, part: &str) {
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    assert!(text.contains(part), "{part:?} is not in {text}");
}
