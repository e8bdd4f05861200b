//! girb in a bundle, where the binary's own copy of the Ruby library meets the gem's.

use std::fs::File;
use std::process::Command;

use girb_testkit::{Ruby, checkout};

use crate::support::{GIRB, Scenario, assert_contains, on_every_ruby, printed};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A project whose Gemfile has girb-rs of this version, from the folder `gem`.
fn bundling(ruby: &Ruby, version: &str) -> Scenario {
    let scenario = Scenario::new(ruby)
        .with_file("Gemfile", "gem 'girb-rs', path: 'gem'\n")
        .with_file("gem/ruby/lib/girb/version.rb", "");
    let copy = |source: &str, folder: &str| {
        printed(scenario.project.command("cp").arg("-R").arg(checkout().join(source)).arg(folder))
    };
    copy("girb-rs.gemspec", "gem");
    copy("ruby/lib", "gem/ruby");
    let path = "gem/ruby/lib/girb/version.rb";
    scenario.project.write(path, scenario.project.read(path).replace(VERSION, version));
    scenario
}

/// Everything that a Ruby prints, warnings included, when `girb exec` runs it with the code.
fn exec(scenario: &Scenario, code: &str) -> String {
    let output = scenario.girb(&["exec", "ruby", "-w", "-e", code]).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

const LOAD_THE_OTHER: &str = "require './gem/ruby/lib/girb-ruby_llm'
    p Girb::VERSION, $LOADED_FEATURES.grep(%r{girb/api/configuration}).size";

#[test]
fn a_second_copy_of_the_same_version_is_passed_over_in_silence() {
    on_every_ruby(|ruby| {
        assert_eq!(exec(&bundling(ruby, VERSION), LOAD_THE_OTHER), format!("{VERSION:?}\n1\n"));
    });
}

#[test]
fn a_second_copy_of_another_version_is_passed_over_with_a_word() {
    let printed = exec(&bundling(Ruby::newest(), "9.0.0"), LOAD_THE_OTHER);
    assert_contains!(printed, "so version 9.0.0 in", "is not loaded", format!("{VERSION:?}\n1\n"));
}

/// Runs `qq /help` at a `binding.girb` in the bundle, and returns all that is printed.
fn ask(scenario: &Scenario, mut ruby: Command) -> String {
    scenario.project.write("app.rb", "require 'bundler/setup'\nrequire 'girb'\nbinding.girb\n");
    let input = File::open(scenario.project.write("input", "qq /help\n")).unwrap();
    let output = ruby.arg("app.rb").stdin(input).output().unwrap();
    String::from_utf8([output.stderr, output.stdout].concat()).unwrap()
}

#[test]
fn girb_exec_says_when_it_stands_in_for_another_version_in_the_bundle() {
    let scenario = bundling(Ruby::newest(), "9.0.0");
    let printed = ask(&scenario, scenario.girb(&["exec", "ruby"]));
    assert_contains!(printed, "the bundle has girb-rs 9.0.0", "bundle exec girb", "/usage");
}

#[test]
fn a_library_and_a_binary_of_different_versions_say_so() {
    let scenario = bundling(Ruby::newest(), "9.0.0").with_env("GIRB_CORE", GIRB);
    let said = ask(&scenario, scenario.project.command("ruby"));
    assert_contains!(said, format!("library is version 9.0.0 and the girb binary is {VERSION}"));
}

#[test]
fn the_console_opens_in_a_bundle_that_does_not_list_irb() {
    let scenario = bundling(Ruby::newest(), VERSION).with_file("sum.rb", "p 6 * 7\n");
    let mut bundle = scenario.project.command("bundle");
    assert_contains!(printed(bundle.args(["exec", GIRB, "sum.rb"])), "42");
}
