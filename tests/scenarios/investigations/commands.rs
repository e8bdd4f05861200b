//! Commands and projects as people have them.

use std::fs::File;
use std::io::Write;
use std::process::Stdio;

use girb_scripted_model::Step;
use girb_testkit::Ruby;
use serde_json::{Value, json};

use super::girb;
use crate::support::*;

fn origin(report: &Value) -> String {
    let origin = &report["failures"][0]["origin"];
    format!(
        "{}:{}",
        origin["file"].as_str().unwrap_or_else(|| panic!("{report:#}")),
        origin["line"]
    )
}

#[test]
fn leading_words_set_variables() {
    let program = "HOSTS = { 'development' => 'localhost' }.freeze\n\n\
        host = HOSTS[ENV.fetch('STAGE', 'development')]\nputs host.upcase\n";
    let scenario = Scenario::new(Ruby::newest()).without_model().with_file("main.rb", program);
    let words = ["STAGE=staging", "RUBYOPT=-W0", "main.rb"];
    let report = girb(&scenario, &[&["why", "--json"], &words[..]].concat()).json();
    assert_eq!(origin(&report), "main.rb:3");

    let mut client = scenario.mcp(&[]);
    assert_eq!(origin(&client.call("why", json!({"command": words}))), "main.rb:3");
    let stop = client.call("launch", json!({"command": [words.join(" ")]}));
    assert_contains!(stop["stopped"], "main.rb:4", "host = nil");

    let code = "p [ENV['STAGE'], $VERBOSE, defined?(Girb)]";
    let shown = girb(&scenario, &["exec", "STAGE=a b", "RUBYOPT=-W0", "ruby", "-e", code]).stdout;
    assert_eq!(shown, "[\"a b\", nil, \"constant\"]\n");
    for command in ["exec", "why"] {
        assert_contains!(girb(&scenario, &[command, "STAGE=x"]).stderr, "no command to run");
    }
}

#[test]
fn a_gem_that_is_named_by_its_path_is_the_users_own() {
    let specification =
        "Gem::Specification.new('tariffs', '0.1.0') { _1.summary = _1.author = 'x' }";
    let library = "module Tariffs\n  BANDS = [0...5, 5...20].freeze\n\n  def self.band_for(kilos)\n    \
        BANDS.find { |band| band.cover?(kilos) }\n  end\nend\n";
    for folder in ["../tariffs", "vendor/tariffs"] {
        let scenario = Scenario::new(Ruby::newest())
            .without_model()
            .with_file("Gemfile", &format!("gem 'tariffs', path: '{folder}'"))
            .with_file(&format!("{folder}/tariffs.gemspec"), specification)
            .with_file(&format!("{folder}/lib/tariffs.rb"), library)
            .with_file(
                "main.rb",
                "require 'bundler/setup'\nrequire 'tariffs'\nTariffs.band_for(20).max",
            );
        let report = girb(&scenario, &["why", "--json", "main.rb"]).json();
        assert!(origin(&report).ends_with("tariffs/lib/tariffs.rb:5"), "{report:#}");
    }
}

#[test]
fn each_try_of_a_fix_gets_the_input_of_the_first_run() {
    let program = "RATES = { 'std' => 20 }.freeze\n\
        total = $stdin.each_line.sum { |line| 1 * RATES[line] }\nraise 'short' if total != 600_000\n";
    let sales = "std\n".repeat(30_000);
    for is_pipe in [false, true] {
        let scenario = Scenario::new(Ruby::newest()).with_file("total.rb", program);
        let edit = json!({"path": "total.rb", "old": "[line]", "new": "[line.chomp]"});
        scenario
            .model
            .push(Step::call("verify_fix", json!({"command": ["total.rb"], "edits": [edit]})));
        scenario.model.push(Step::text("The line's end."));
        let file = File::open(scenario.project.write("sales.txt", &sales)).unwrap();
        let mut command = scenario.girb(&["why", "--json", "--fix", "total.rb"]);
        command.stdin(if is_pipe { Stdio::piped() } else { file.into() });
        let mut child = command
            .env("GIRB_CONFIRM", "never")
            .stderr(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        if let Some(mut pipe) = child.stdin.take() {
            pipe.write_all(sales.as_bytes()).unwrap();
        }
        let report: Value =
            serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(report["fix"]["verified"], true, "{report:#}");
    }
}

#[test]
fn the_tool_takes_the_other_questions() {
    let program = "ids = (1..600).to_a\nfound = ids.count { |n| ids.find { |id| id == n } }\nputs \"found #{found}\"";
    let scenario = Scenario::new(Ruby::newest()).without_model().with_file("main.rb", program);
    let mut client = scenario.mcp(&[]);
    let result =
        client.call("why", json!({"command": ["main.rb"], "output": "found 600", "cost": true}));
    let finding = |kind: &str, line: u32| json!({"kind": kind, "file": "main.rb", "line": line});
    assert_eq!(result["findings"], json!([finding("output", 3), finding("repeated_work", 2)]));
    assert_contains!(result["report"], "ran 600 times");
    let refusal = client.failure("why", json!({"command": ["main.rb"], "since": "HEAD"}));
    assert_contains!(refusal["error"], "cannot tell what has changed");
}
