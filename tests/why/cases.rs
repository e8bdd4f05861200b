//! Each folder in `cases` is a program that a recording could disturb, misreport, or miss the end of.
//!
//! Its `case.json`, which is model-labelled, has the right result:
//!
//! - `command`: what to run, if not `ruby main.rb`. With `gems` it needs RSpec, SimpleCov or Active Support, and
//!   with `native` a gem that is built for one Ruby.
//! - `exit_code` and `keep`: the plain run's status, and a pattern for the lines of output to compare with it.
//! - `status`: the report's.
//! - `failures`: each entry must be met by some failure. `test` and `message` are patterns. `raised_at`, `origin`
//!   and `suspect` list right places, `not_origin` and `not_suspect` wrong ones. `says` and `never` are
//!   patterns over girb's own words.
//! - `ask`: an expression for the `why` tool, and a pattern for its answer.

use std::fs;
use std::path::Path;

use girb_testkit::{McpClient, Project, Rails, Ruby};
use regex::Regex;
use serde_json::{Value, json};

use crate::support::*;

macro_rules! cases {
    ($($name:ident)*) => {
        $(#[test]
        fn $name() {
            check(&stringify!($name).replace('_', "-"));
        })*

        #[test]
        fn every_folder_is_a_test() {
            let mut folders: Vec<_> = folder("").read_dir().unwrap().map(|it| it.unwrap().file_name()).collect();
            folders.retain(|it| ![$(stringify!($name)),*].contains(&&*it.to_string_lossy().replace('-', "_")));
            assert!(folders.is_empty(), "{folders:?}");
        }
    };
}

cases! {
    assignment_order view_error_page simplecov stubbed_thread_current own_time_to_s own_message
    inspected_receiver

    later_contents item_20_of_40 stringio_puts send_push passing_test_ran_it dropped_elsewhere
    first_and_last_of_5000 helper_mixed_into_test inspect_while_printing which_run string_escapes
    string_encoding after_a_ractor beside_a_ractor library_keeps_a_list passing_test_spawned_it
    memoised_long_ago row_50000

    before_suite spec_file_load rails_parallel_setup exit_in_test aggregate_failures error_not_dumpable
    error_without_backtrace require_test_unit syntax_error_after_chdir changed_directory rails_parallel
    rake_task exit_in_minitest exit_in_test_unit before_context required_on_command_line test_in_a_test
}

fn folder(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/why/cases").join(name)
}

fn copy(from: &Path, to: &Path, project: &Project) {
    for entry in from.read_dir().expect("a folder").flatten() {
        let target = to.join(entry.file_name());
        match fs::read(entry.path()) {
            Ok(content) => drop(project.write(target, content)),
            Err(_) => copy(&entry.path(), &target, project),
        }
    }
}

fn check(name: &str) {
    let case: Value =
        serde_json::from_slice(&fs::read(folder(name).join("case.json")).unwrap()).unwrap();
    let projects = match (&case["native"], &case["gems"]) {
        (Value::Bool(true), _) => vec![Rails::empty_project()],
        (_, Value::Bool(true)) => Ruby::all().iter().map(Rails::pure_gems_on).collect(),
        _ => Ruby::all().iter().map(Project::new).collect(),
    };
    for project in projects {
        copy(&folder(name), Path::new(""), &project);
        let words = shlex::split(case["command"].as_str().unwrap_or("ruby main.rb")).unwrap();
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        let report = report(&project, &[&["--timeout", "120"], &words[..]].concat());
        assert_eq!(
            report["status"].as_str(),
            case["status"].as_str().or(report["status"].as_str()),
            "{report:#}"
        );
        for wanted in case["failures"].as_array().into_iter().flatten() {
            let mut failures = report["failures"].as_array().into_iter().flatten();
            assert!(
                failures.any(|it| meets(it, wanted, &report)),
                "nothing meets {wanted} in {report:#}"
            );
        }
        if case["exit_code"].is_i64() || case.get("failures").or(case.get("ask")).is_none() {
            compare_with_plain_run(&project, &words, &case, &report);
        }
        if let Some(ask) = case.get("ask") {
            let mut client = McpClient::start(girb(&project, &["mcp"]));
            let answer =
                client.call("why", json!({ "command": words, "expression": ask["expression"] }));
            assert!(fits(&ask["says"], &answer["expression"].to_string()), "{answer:#}");
        }
    }
}

fn compare_with_plain_run(project: &Project, words: &[&str], case: &Value, report: &Value) {
    let mut plain = project.command(words[0]);
    plain.args(&words[1..]);
    let plain = run(plain);
    let kept = |text: &str| -> Vec<String> {
        text.lines()
            .filter(|line| case["keep"].is_null() || fits(&case["keep"], line))
            .map(str::to_owned)
            .collect()
    };
    let expected = kept(&text(&plain.stdout));
    assert!(
        !expected.is_empty(),
        "the plain run printed nothing to compare: {}",
        text(&plain.stderr)
    );
    assert_eq!(kept(report["stdout"].as_str().unwrap()), expected, "{report:#}");
    assert_eq!(report["exit_code"].as_i64(), plain.status.code().map(i64::from), "{report:#}");
    assert_eq!(
        report["exit_code"].as_i64(),
        case["exit_code"].as_i64().or(report["exit_code"].as_i64()),
        "{report:#}"
    );
}

fn fits(pattern: &Value, text: &str) -> bool {
    Regex::new(pattern.as_str().expect("a pattern")).unwrap().is_match(text)
}

fn meets(failure: &Value, wanted: &Value, report: &Value) -> bool {
    let strings = |list: &Value, field: &str| -> Vec<String> {
        let all = list.as_array().into_iter().flatten();
        all.filter_map(|it| it.get(field).unwrap_or(it).as_str().map(str::to_owned)).collect()
    };
    let origin = json!([failure["origin"]]);
    let said = [
        strings(&origin, "reason"),
        strings(&failure["suspects"], "reason"),
        strings(&failure["chain"], "value"),
        strings(&failure["notes"], ""),
        strings(&report["notes"], ""),
    ];
    let (said, suspects) =
        (said.concat().join("\n"), [places(&origin), places(&failure["suspects"])].concat());
    wanted.as_object().expect("an entry").iter().all(|(key, value)| {
        let lists = |found: &[String]| strings(value, "").iter().any(|it| found.contains(it));
        match key.as_str() {
            "test" => fits(value, failure["test"].as_str().unwrap_or_default()),
            "message" => fits(value, failure["error"]["message"].as_str().unwrap_or_default()),
            "class" => failure["error"]["class"] == *value,
            "raised_at" | "origin" => lists(&[place(&failure[key])]),
            "not_origin" => !lists(&places(&origin)),
            "suspect" => lists(&suspects),
            "not_suspect" => !lists(&suspects),
            "says" => fits(value, &said),
            "never" => !fits(value, &said),
            _ => panic!("no entry has `{key}`"),
        }
    })
}
