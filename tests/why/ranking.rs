//! A failed test in a project of many methods: which is first, and what the report says of it.

use girb_testkit::{Project, Rails, Ruby};
use serde_json::{Value, json};

use crate::support::*;

/// `money` drops the zero of 2.05.
const INVOICES: &str = include_str!("../../examples/invoices/lib/invoices.rb");

fn invoices(tests: &str) -> Project {
    let project = Project::new(Ruby::newest());
    project.write("lib/invoices.rb", INVOICES);
    let passing = (1..=8).map(|n| {
        format!("  def test_round_{n} = assert_match(/Due: {n}/, Invoices.print('tea; {n}; 1'))\n")
    });
    let passing: String = passing.collect();
    let head = "require 'minitest/autorun'\nrequire_relative '../lib/invoices'\nclass InvoicesTest < Minitest::Test";
    project.write("test/invoices_test.rb", format!("{head}\n{tests}{passing}end\n"));
    project
}

const SMALL_CHANGE: &str = r#"  def test_one = assert_equal("Jam: 2.05\nDue: 2.05", Invoices.print("jam; 2.05; 1"))
  def test_two = assert_equal("Oil: 6.02\nDue: 6.02", Invoices.print("oil; 3.01; 2"))
"#;

fn failure_named(report: &Value, name: &str) -> Value {
    let mut failures = report["failures"].as_array().unwrap().iter();
    failures.find(|it| it["test"].as_str().unwrap().ends_with(name)).unwrap().clone()
}

#[test]
fn the_method_that_made_the_wrong_part_is_first_with_its_values_and_its_callers() {
    let failure = failure_named(
        &report(&invoices(SMALL_CHANGE), &["test/invoices_test.rb", "--seed", "1"]),
        "one",
    );
    let first = &failure["suspects"][0];
    assert_eq!(
        (place(first), &first["method"]),
        ("lib/invoices.rb:25".into(), &json!("Invoices::Printer#money"))
    );
    assert_says(&first["reason"], "the first value with the wrong part; no passing test ran this");
    assert_eq!((&failure["origin"], &failure["confidence"]), (&Value::Null, &json!("medium")));
    let lines: Vec<_> =
        failure["source"].as_array().unwrap().iter().map(|it| &it["line"]).collect();
    assert_eq!(lines, [19, 20, 23, 25, 26]);
    assert_eq!(failure["source"][2]["value"], "rest.zero? => false");
    assert_eq!(
        [&failure["calls"][0]["arguments"], &failure["calls"][0]["result"]],
        [&json!(["cents = 205"]), &json!("\"2.5\"")]
    );
    assert_eq!(failure["calls"][1]["method"], "Invoices::Printer#row");
    assert!(places(&failure["suspects"]).iter().all(|it| it.starts_with("lib/")), "{failure:#}");
}

#[test]
fn failures_with_one_cause_are_one_short_report() {
    let output = run(girb_why(&invoices(SMALL_CHANGE), &["test/invoices_test.rb", "--seed", "1"]));
    let shown = text(&output.stdout);
    let report = &shown[shown.find("\nerror: ").unwrap()..];
    assert!(report.len() < 2200, "{} bytes:{report}", report.len());
    insta::assert_snapshot!(report);
}

#[test]
fn the_query_that_a_report_ends_with_has_an_answer_also_for_an_older_run() {
    let project = invoices(SMALL_CHANGE);
    let id = report(&project, &["test/invoices_test.rb", "--seed", "1"])["run"].take();
    report(&project, &["ruby", "-e", "1"]);
    let shown = text(&run(girb_why(&project, &["--run", id.as_str().unwrap()])).stdout);
    let (_, query) = shown.trim_end().rsplit_once("\nnext: girb ").expect(&shown);
    let words = shlex::split(query).unwrap();
    let answer = run(girb(&project, &words.iter().map(String::as_str).collect::<Vec<_>>()));
    assert_says(&text(&answer.stdout).into(), "Jam: 2.5");
}

#[test]
fn among_many_methods_only_an_accident_has_an_origin() {
    let tests = "  def test_crash = Invoices.print('tea; 1')\n  \
        def test_nil = assert_equal(1, Invoices.print('a; 1; 1') && Invoices::Reader.new.count(nil))\n";
    let report = report(&invoices(tests), &["test/invoices_test.rb", "--seed", "1"]);
    let crash = failure_named(&report, "crash");
    assert_origin(&crash, "lib/invoices.rb:7");
    let asserted = failure_named(&report, "nil");
    assert_eq!(asserted["origin"], Value::Null, "{asserted:#}");
    assert!(
        places(&asserted["suspects"]).contains(&"lib/invoices.rb:9".to_owned()),
        "{asserted:#}"
    );
}

#[test]
fn each_frameworks_comparison_gives_the_part_that_differs() {
    let setup = "def rows = [{ id: 1, tags: %w[a b] }, { id: 2, tags: %w[a c] }]\n\
        WANTED = [{ id: 1, tags: %w[a b] }, { id: 2, tags: %w[a d] }]\n";
    let programs = [
        "require 'minitest/autorun'\nclass T < Minitest::Test\n def test_it = assert_equal(WANTED, rows)\nend",
        "require 'minitest/autorun'\ndescribe('rows') { it('are') { _(rows).must_equal WANTED } }",
        "require 'test/unit'\nclass T < Test::Unit::TestCase\n def test_it = assert_equal(WANTED, rows)\nend",
        "require 'rspec/autorun'\nRSpec.describe('rows') { it('are') { expect(rows).to eq WANTED } }",
    ];
    for program in programs {
        let project = Rails::empty_project();
        project.write("main.rb", format!("{setup}{program}\n"));
        let expected = json!({"path": "[1][:tags][1]", "expected": "\"d\"", "actual": "\"c\""});
        assert_eq!(
            report(&project, &["main.rb"])["failures"][0]["difference"],
            expected,
            "{program}"
        );
    }
}

#[test]
fn long_texts_are_shown_around_where_they_part() {
    let program = "require 'minitest/autorun'\ndef page(word) = ('a' * 900) + word + ('z' * 900)\n\
        class T < Minitest::Test\n def test_it = assert_equal(page('left'), page('right'))\nend\n";
    let shown = text(&run(girb_why(&project_with(Ruby::newest(), program), &["main.rb"])).stdout);
    let report = &shown[shown.find("\nerror: ").unwrap()..];
    let before = "a".repeat(20);
    for line in [format!("  expected: …{before}leftzz"), format!("    actual: …{before}rightzz")]
    {
        assert!(report.contains(&line) && report.len() < 2200, "{report}");
    }
}

fn report_text(project: &Project) -> String {
    let shown = text(&run(girb_why(project, &["--quiet", "test/invoices_test.rb"])).stdout);
    shown.trim_start().to_owned()
}

#[test]
fn an_assertion_in_a_helper_is_shown_at_the_line_of_its_test() {
    let tests = "  def check(wanted, row) = assert_equal(wanted, Invoices.print(row))\n  \
        def test_one = check(\"Jam: 2.05\\nDue: 2.05\", 'jam; 2.05; 1')\n";
    let project = invoices(tests);
    let failure = &report(&project, &["test/invoices_test.rb"])["failures"][0];
    let places = ["raised_at", "asserted_at"].map(|field| place(&failure[field]));
    assert_eq!(places, ["test/invoices_test.rb:4", "test/invoices_test.rb:5"]);
    let shown = report_text(&project);
    assert!(shown.contains("5 | def test_one = check(") && !shown.contains("def check"), "{shown}");
}

#[test]
fn a_long_method_shows_the_way_that_its_call_took_and_one_turn_of_its_loop() {
    let project = invoices("  def test_codes = assert_equal('a-B-c', Invoices.codes(%w[a b c]))\n");
    let codes = r#"
        def Invoices.codes(names)
          if names.empty?
            warn "no names"
            warn "none at all"
            return
          end
          parts = []
          names.each do |name|
            if name == "b"
              name = name.succ.upcase
            end
            parts.push(name)
          end
          parts.join("-")
        end"#;
    project.write("lib/invoices.rb", format!("{INVOICES}{codes}"));
    let shown = report_text(&project);
    let listing = shown.lines().skip_while(|it| !it.contains("| def Invoices.codes"));
    let listing = listing.take_while(|it| !it.contains(" as "));
    let code: Vec<_> = listing.map(|it| it.split_once('|').map_or(it, |it| it.1).trim()).collect();
    let expected = [
        "def Invoices.codes(names)",
        "if names.empty?  # => false",
        "...",
        "parts = []",
        r#"names.each do |name|  # name = "b" (run 2 of 3)"#,
        r#"if name == "b"  # => true (run 2 of 3)"#,
        r#"name = name.succ.upcase  # => "C""#,
        r#"parts.push(name)  # => ["a", "C"] (run 2 of 3)"#,
        r#"parts.join("-")  # => "a-C-c""#,
    ];
    assert_eq!(code, expected, "{shown}");
}
