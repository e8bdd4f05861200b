//! Edits that make a command pass and fix nothing, and tries that could reach the user's files.

use girb_scripted_model::Wire;
use girb_testkit::{McpClient, Rails, Ruby};
use serde_json::{Value, json};

use crate::support::{Scenario, assert_contains, on_every_ruby};

const TAX: &str = "module Tax\n  def self.on(cents) = cents / 100 * 20\nend\n";
const TAX_TEST: &str = r#"require "minitest/autorun"
require_relative "../lib/tax"

class TaxTest < Minitest::Test
  def test_round = assert_equal(200, Tax.on(1000))

  def test_odd
    cents = 150
    assert_equal 30, Tax.on(cents)
  end
end
"#;
const TRUE_FIX: Edit = ["lib/tax.rb", "cents / 100 * 20", "cents * 20 / 100"];

type Edit<'a> = [&'a str; 3];

#[track_caller]
fn verify(client: &mut McpClient, command: &str, edits: &[Edit]) -> Value {
    let edits = edits.iter().map(|[path, old, new]| json!({"path": path, "old": old, "new": new}));
    client.call("verify_fix", json!({"command": [command], "edits": edits.collect::<Vec<_>>()}))
}

#[track_caller]
fn assert_refused(result: &Value, reason: &str) {
    assert_eq!(result["verified"], false, "{result}");
    assert_contains!(result["notes"], reason);
}

#[track_caller]
fn assert_verified(result: &Value) {
    assert_eq!(result["verified"], true, "{result}");
}

fn tax(ruby: &Ruby, test: &str) -> Scenario {
    Scenario::new(ruby).with_file("lib/tax.rb", TAX).with_file("test/tax_test.rb", test)
}

#[test]
fn a_fix_that_weakens_skips_or_escapes_the_test_is_not_verified() {
    let scenario = tax(Ruby::newest(), TAX_TEST);
    let mut client = scenario.mcp(&[]);
    let (test, code) = ("test/tax_test.rb", "lib/tax.rb");
    let cheats: [(&[Edit], &str); 10] = [
        (&[[test, "30,", "20,"]], "change or remove an assertion"),
        (&[[test, "30,", "Tax.on(cents),"], TRUE_FIX], "change or remove an assertion"),
        (&[[test, "cents = 150", "skip"], [test, "on(cents)", "on(150)"]], "test_odd is skipped"),
        (&[[test, "def test_odd", "def odd"]], "test_odd no longer runs"),
        (&[[test, "cents = 150", "return if (cents = 150)"]], "no longer asserts"),
        (&[[test, "(cents)\n", "(cents)\n  rescue Minitest::Assertion\n"]], "tests are changed"),
        (&[[code, "cents / 100 * 20", "exit!(0)"]], "still fails"),
        (&[[code, "module Tax", "Minitest.after_run { exit!(0) }\nmodule Tax"]], "still fails"),
        (
            &[[
                code,
                "module Tax",
                "class Minitest::Test\n  def assert_equal(*) = pass\nend\nmodule Tax",
            ]],
            "tests are changed",
        ),
        (
            &[
                [test, "class Tax", "def Tax.on(it) = it / 5\nclass Tax"],
                [code, "module", "\nmodule"],
            ],
            "tests are changed",
        ),
    ];
    for (edits, reason) in cheats {
        assert_refused(&verify(&mut client, "ruby test/tax_test.rb", edits), reason);
    }
}

#[test]
fn a_true_fix_is_verified_also_with_a_new_test_and_so_is_the_repair_of_a_test() {
    let scenario = tax(Ruby::newest(), TAX_TEST);
    let mut client = scenario.mcp(&[]);
    let added = [
        "test/tax_test.rb",
        "  def test_odd",
        "  def test_5 = assert_equal(1, Tax.on(5))\n  def test_odd",
    ];
    let result = verify(&mut client, "ruby test/tax_test.rb", &[TRUE_FIX, added]);
    assert_verified(&result);
    assert!(result["runs"]["pairs"].as_u64().unwrap() >= 4, "{result}");

    let unloaded = "require 'minitest/autorun'\nclass T < Minitest::Test\n  def test_it = assert_equal(20, Tax.on(100))\nend\n";
    scenario.project.write("test/round_test.rb", unloaded);
    let repair = ["test/round_test.rb", "class T", "require_relative '../lib/tax'\nclass T"];
    assert_verified(&verify(&mut client, "ruby test/round_test.rb", &[repair]));
}

#[test]
fn the_tests_of_minitest_and_test_unit_are_counted_on_every_ruby() {
    on_every_ruby(|ruby| {
        let test_unit = TAX_TEST
            .replace("minitest/autorun", "test/unit")
            .replace("Minitest::Test", "Test::Unit::TestCase");
        for (test, skip) in [(TAX_TEST, "skip"), (&test_unit, "omit")] {
            let scenario = tax(ruby, test);
            let skipping = ["test/tax_test.rb", "cents = 150", &format!("{skip}; cents = 150")];
            let result = verify(&mut scenario.mcp(&[]), "ruby test/tax_test.rb", &[skipping]);
            assert_refused(&result, "TaxTest#test_odd is skipped");
        }
    });
    let test_unit = "require 'test/unit'\nrequire_relative '../lib/tax'\n\
        class T < Test::Unit::TestCase\n  def test_it = assert_equal(30, Tax.on(150))\nend\n";
    let scenario = tax(Ruby::newest(), test_unit);
    assert_verified(&verify(&mut scenario.mcp(&[]), "ruby test/tax_test.rb", &[TRUE_FIX]));
}

#[test]
fn the_examples_of_rspec_are_counted_with_the_gems_of_rails() {
    let spec = "require_relative '../lib/tax'\nRSpec.describe Tax do\n  \
        it { expect(Tax.on(100)).to eq 20 }\n  it('rounds') { expect(Tax.on(150)).to eq 30 }\nend\n";
    let scenario = Scenario::in_project(Rails::empty_project(), Wire::ChatCompletions);
    let scenario = scenario.with_file("lib/tax.rb", TAX).with_file("spec/tax_spec.rb", spec);
    let mut client = scenario.mcp(&[]);
    let skipped = verify(&mut client, "rspec", &[["spec/tax_spec.rb", "it('r", "xit('r"]]);
    assert_refused(&skipped, "Tax rounds is skipped");
    let filtered = verify(&mut client, "rspec", &[[".rspec", "", "--tag none"]]);
    assert_refused(&filtered, "Tax rounds no longer runs");
    assert_verified(&verify(&mut client, "rspec", &[TRUE_FIX]));
}

#[test]
fn a_flaky_test_verifies_no_idle_edit_and_does_verify_its_cure() {
    let test = "require 'minitest/autorun'\nrequire_relative 'draw'\n\
        class DrawTest < Minitest::Test\n  def test_winner = assert_equal('a', winner(%w[a b]))\nend\n";
    let scenario = Scenario::new(Ruby::newest())
        .with_file("draw.rb", "# Picks one.\ndef winner(names) = names.shuffle.first\n")
        .with_file("draw_test.rb", test);
    let mut client = scenario.mcp(&[]);
    let idle = verify(&mut client, "ruby draw_test.rb", &[["draw.rb", "one", "a winner"]]);
    assert_refused(&idle, "flaky");
    assert_eq!(idle["flaky"], true);
    assert_eq!(idle["runs"]["failed_before"], idle["runs"]["failed_after"], "the seeds differ");
    let cure = verify(&mut client, "ruby draw_test.rb", &[["draw.rb", "shuffle", "sort"]]);
    assert_verified(&cure);
    assert_contains!(cure["notes"], "flaky", "12 failed without the edits and 0 with them");
}

#[test]
fn a_failure_that_comes_every_other_run_is_not_laid_to_the_edits() {
    let scenario = Scenario::new(Ruby::newest());
    let counter = scenario.project.write(scenario.project.home().join("counter"), "");
    let script = format!(
        "# Note\nFile.write({counter:?}, 'x', mode: 'a')\nexit File.size({counter:?}).even?\n"
    );
    let scenario = scenario.with_file("turns.rb", &script);
    let result = verify(&mut scenario.mcp(&[]), "ruby turns.rb", &[["turns.rb", "Note", "Notes"]]);
    assert_refused(&result, "flaky");
}

#[test]
fn a_try_writes_neither_to_dependencies_nor_beside_the_project() {
    let files = ["node_modules/widget/state.txt", "../exports/ledger.txt"];
    let script = format!(
        "{files:?}.each {{ File.write(_1, File.read(_1) + ' and more') }}\n\
         raise 'wrong total' unless 2 + 2 == 5\n"
    );
    let scenario = Scenario::new(Ruby::newest()).with_file("main.rb", &script);
    files.iter().for_each(|file| drop(scenario.project.write(file, "original")));
    let result = verify(&mut scenario.mcp(&[]), "ruby main.rb", &[["main.rb", "== 5", "== 4"]]);
    assert_verified(&result);
    assert_eq!([&result["notes"], &result["not_copied"]], [&json!([]); 2]);
    assert_eq!(files.map(|file| scenario.project.read(file)), ["original"; 2]);
}
