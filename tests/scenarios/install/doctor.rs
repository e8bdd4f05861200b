//! `girb doctor` finds each fault, and says how to mend it.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use girb_scripted_model::{Step, Wire};
use girb_testkit::{Project, Ruby};
use serde_json::json;

use crate::support::{Scenario, assert_contains, assert_lacks, on_every_ruby};

fn scenario() -> Scenario {
    Scenario::new(Ruby::newest())
}

/// The report, after checking that it has this many faults, a remedy for each and the exit status.
#[track_caller]
fn report(scenario: &Scenario, flags: &[&str], faults: usize) -> String {
    let output = scenario.girb(&["doctor"]).args(flags).output().unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    let marked = |mark| report.lines().filter(|line| line.trim_start().starts_with(mark)).count();
    assert_eq!((marked('✗'), marked('→')), (faults, faults + marked('!')), "{report}");
    assert_eq!(output.status.code(), Some(faults.min(1) as i32), "{report}");
    report
}

fn script_a_tool_call(scenario: &Scenario) {
    scenario.model.push(Step::call("get_code_word", json!({})));
    scenario.model.push(Step::text("ruby"));
}

#[test]
fn a_sound_set_up_passes() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).with_file(".girbrc", "puts 'noise'\n");
        script_a_tool_call(&scenario);
        let report = report(&scenario, &[], 0);
        assert_contains!(report, ruby.version, "✓ IRB", "✓ debug", "app/.girbrc", "✓ Tool call");
        assert_eq!(scenario.model.requests()[1].tool_results(), [json!({"word": "ruby"})]);
    });
}

#[test]
fn the_tool_call_is_valid_on_each_providers_own_wire() {
    for wire in [Wire::Responses, Wire::Anthropic, Wire::Gemini, Wire::Ollama] {
        let scenario = Scenario::in_project(Project::new(Ruby::newest()), wire);
        script_a_tool_call(&scenario);
        assert_contains!(report(&scenario, &[], 0), "✓ Tool call");
    }
}

#[test]
fn a_missing_old_or_broken_ruby_is_a_fault() {
    let with_ruby = |script: &str| {
        let mut scenario = scenario();
        let ruby = scenario.project.write("ruby", format!("#!/bin/sh\n{script}\n"));
        fs::set_permissions(&ruby, fs::Permissions::from_mode(0o755)).unwrap();
        scenario.project.set_env("GIRB_RUBY", ruby);
        report(&scenario, &["--no-model"], 1)
    };
    assert_contains!(with_ruby("echo ruby 3.1.4 /old/ruby"), "3.1.4 is too old", "GIRB_RUBY");
    assert_contains!(with_ruby("echo 'no such version' >&2; exit 1"), "no such version");
    let missing = scenario().with_env("GIRB_RUBY", "absent");
    script_a_tool_call(&missing);
    assert_contains!(report(&missing, &[], 1), "absent cannot be run", "✓ Tool call");
}

#[test]
fn a_library_that_is_missing_or_unsupported_is_a_fault() {
    let scenario = scenario()
        .with_env("RUBYLIB", "lib")
        .with_file("lib/irb.rb", "module IRB; VERSION = '0.9.6'; class Irb; end; end")
        .with_file("lib/debug/session.rb", "require 'debug/absent'");
    let report = report(&scenario, &["--no-model"], 2);
    assert_contains!(
        report,
        "qq does not work in IRB 0.9.6",
        "cannot load such file",
        "install debug"
    );
}

#[test]
fn each_wrong_setting_is_named_and_no_key_is_shown() {
    let girbrc = "Girb.configure do |c|
      c.api_key = 'a-key-of-my-own'
      c.ask_key = 'a-key-of-my-own'
      c.modle = 'x'
    end";
    let report_of = |scenario: Scenario, faults| report(&scenario, &["--no-model"], faults);
    let found = report_of(scenario().with_file(".girbrc", girbrc), 2);
    assert_contains!(found, ".girbrc:4 failed", "there is no setting modle", "is not a key");
    assert_lacks!(found, "a-key-of-my-own");
    let found = report_of(
        scenario().with_env("GIRB_CONFIRM", "maybe").with_env("GIRB_CORE", "/absent/girb"),
        2,
    );
    assert_contains!(found, "GIRB_CONFIRM must be", "GIRB_CORE is");
}

#[test]
fn faults_of_the_model_are_told_apart() {
    assert_contains!(report(&scenario().without_model(), &[], 1), "No model is", "--no-model");
    let scenario = scenario();
    scenario.model.push(Step::status(401, json!({"error": {"message": "bad key"}}), &[]));
    assert_contains!(report(&scenario, &[], 1), "✗ Model", "bad key", "Set a key");
    scenario.model.push(Step::text("I have no tools."));
    assert_contains!(report(&scenario, &[], 1), "✓ Model", "✗ Tool call");
    report(&scenario, &["--no-model"], 0);
    assert_eq!(scenario.model.requests().len(), 2);
}

#[test]
fn a_provider_written_in_ruby_is_called() {
    let girbrc = "class Mine < Girb::Providers::Base
      def chat(tools:, **) = Response.new(function_calls: [{ name: tools[0][:name] }])
    end
    Girb.configuration.provider = Mine.new";
    let scenario = scenario().without_model().with_file(".girbrc", girbrc);
    assert_contains!(report(&scenario, &[], 0), "Mine answers", "✓ Tool call");
}

#[test]
fn the_girb_gem_is_noticed_when_installed_and_when_bundled() {
    let lock = "GEM\n  specs:\n    girb (0.4.2)\n      debug (>= 1.0)\n    girb-gemini (0.2.0)\n    \
                girb-rs (9.0.0-x86_64-linux-gnu)\n";
    let specification = "Gem::Specification.new('girb', '0.4.1')";
    let mut scenario = scenario()
        .with_file("Gemfile.lock", lock)
        .with_file("gems/specifications/girb-0.4.1.gemspec", specification);
    let gems = scenario.project.root().join("gems");
    scenario.project.set_env("GEM_HOME", gems);
    assert_contains!(
        report(&scenario, &["--no-model"], 2),
        "the bundle has girb 0.4.2 with girb-gemini 0.2.0",
        "girb 0.4.1 is installed",
        "`gem uninstall girb`",
        "the bundle has girb-rs 9.0.0\n",
        "bundle add debug"
    );
}
