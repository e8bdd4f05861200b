//! Plants a fault among changes that are seen and unseen, and checks every value in the report against what
//! the plain program had at that step.

use std::cell::Cell;
use std::collections::HashMap;

use girb_testkit::Ruby;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use regex::Regex;
use serde_json::Value;

use crate::support::{place, project_with, report, run, text};

/// It is not recorded, and changes objects that it was given long before.
const LIBRARY: &str = "module Lib
  def self.keep(*objects) = (@kept = objects; nil)
  def self.poke(n) = @kept.each { |it| fill(it, n) } && nil
  def self.fill(it, n) = (Hash === it ? it[:\"k#{n}\"] = n : it << (Array === it ? n : n.to_s); nil)
  def self.unpoke = @kept.each { |it| Hash === it ? it.delete(it.keys.last) : Array === it ? it.pop : it.chop! } && nil
end";

const OPENING: &[&str] = &[
    "list = [round]",
    "table = { a: round }",
    "text = \"t#{round}\"",
    "box = [list, table]",
    "Lib.keep(list, table, text)",
];

/// `N` is a number of its own on each line.
const NOISE: &[&str] = &[
    "list << N",
    "list.pop",
    "list.map! { N }",
    "list.send(:unshift, N)",
    "list = list.dup",
    "list += [N]",
    "table[:kN] = N",
    "table.shift",
    "table = table.merge(kN: N)",
    "table.transform_values! { N }",
    "text << \"N\"",
    "text.upcase!",
    "text = \"#{text}N\"",
    "box[0] << N",
    "box[1][:kN] = N",
    "box = [table.values, table]",
    "[list].each(&:clear)",
    "Lib.poke(N)",
    "Lib.unpoke",
    "Lib.fill(list, N)",
    "Lib.fill(text, N)",
    "Lib.keep(list, table, text)",
    "eval(\"list << N\")",
    "Thread.new { Lib.poke(N) }.join",
];

/// The line that is at fault, the line that fails, and whether the first is the origin.
const FAULTS: &[(&str, &str, bool)] = &[
    ("bad = table[:missing]", "bad.size", true),
    ("bad = list[99]", "bad.size", true),
    ("bad = [text, list]", "raise \"no\" if bad != box", false),
    ("bad = list + table.values", "raise \"no\" if bad != list + [0]", false),
    ("bad = text", "raise \"no\" unless bad == text * 2 + \"x\"", false),
    ("bad = box", "bad.nothing", false),
];

/// By line and expression: the value, and the receiver afterwards.
type Witness = HashMap<(u64, String), [String; 2]>;

#[derive(Default)]
struct Count {
    claims: Cell<usize>,
    collections: Cell<usize>,
}

/// The value that a text starts with.
fn leading_value(text: &str) -> &str {
    let (mut depth, mut is_quoted) = (0, false);
    for (at, character) in text.char_indices() {
        match character {
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '<' if !is_quoted => depth += 1,
            ']' | '}' | '>' if !is_quoted => depth -= 1,
            ' ' | ',' | ';' | ')' if !is_quoted && depth == 0 => return &text[..at],
            _ => {}
        }
    }
    text
}

/// Whether what girb shows says nothing that `actual` contradicts.
fn agrees(shown: &str, actual: &str, count: &Count) -> bool {
    count.claims.set(count.claims.get() + 1);
    count
        .collections
        .set(count.collections.get() + usize::from(shown.starts_with(['[', '{', '"'])));
    let open = Regex::new("#<[^>]*>|…").unwrap();
    let pattern = open.split(shown).map(regex::escape).collect::<Vec<_>>().join(".*");
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(actual)
}

/// What a reason says that is not true.
fn lies(reason: &str, line: u64, witness: &Witness, count: &Count) -> Vec<String> {
    let of = |text: &str, which: usize| {
        witness.get(&(line, text.to_owned())).map(|it| it[which].as_str())
    };
    let claims = |pattern: &str| -> Vec<(String, String)> {
        let found = Regex::new(pattern).unwrap();
        let found = found
            .captures_iter(reason)
            .map(|it| (it[1].to_owned(), reason[it.get(0).unwrap().end()..].to_owned()));
        found.collect()
    };
    let mut lies = Vec::new();
    for (pattern, which) in [
        ("`([^`]+)` (?:is|gave) ", 0),
        ("`([^`]+)` (?:changed this \\w+|was the last to change it,) to ", 1),
    ] {
        for (expression, rest) in claims(pattern) {
            let shown = leading_value(&rest);
            let is_value = !shown.starts_with(char::is_alphabetic)
                || ["nil", "true", "false"].contains(&shown);
            let actual =
                of(&expression, which).filter(|it| is_value && (which == 0 || *it != "nil"));
            lies.extend(
                actual
                    .filter(|it| !agrees(shown, it, count))
                    .map(|it| format!("`{expression}` was {it}")),
            );
        }
    }
    if reason.contains(" is built here") {
        let mut values = witness.iter().filter(|((own, _), _)| *own == line).map(|(_, it)| &it[0]);
        lies.extend(
            (!values.any(|it| agrees(leading_value(reason), it, count)))
                .then(|| "nothing built that".to_owned()),
        );
    }
    let key = Regex::new(r"(\w+): ").unwrap();
    for (expression, rest) in claims("`([^`]+)` is nil; the hash has no key :missing, only ") {
        let hash = of(&expression, 1).unwrap_or_default();
        let keys: Vec<String> = key.captures_iter(hash).map(|it| format!(":{}", &it[1])).collect();
        lies.extend(
            (!agrees(&rest, &keys.join(", "), count)).then(|| format!("the hash was {hash}")),
        );
    }
    for (expression, rest) in claims("`([^`]+)` is nil; the index is 99, and the array has ") {
        let list = of(&expression, 1).unwrap_or_default();
        let size = if list == "[]" { 0 } else { list.split(", ").count() };
        lies.extend(
            (!agrees(leading_value(&rest), &size.to_string(), count))
                .then(|| format!("the array was {list}")),
        );
    }
    lies
}

fn all_lies(failure: &Value, witness: &Witness, count: &Count) -> Vec<String> {
    let list = |name: &str| failure[name].as_array().cloned().unwrap_or_default();
    let line = |it: &Value| it["line"].as_u64().unwrap();
    let mut found = Vec::new();
    for step in list("chain").iter().filter(|it| it.get("element").is_none()) {
        let actual = witness.get(&(line(step), step["expression"].as_str().unwrap().to_owned()));
        // The step of a change shows the object that it changed.
        let is_true = actual.is_none_or(|it| {
            it.iter().any(|it| agrees(step["value"].as_str().unwrap(), it, count))
        });
        found.extend((!is_true).then(|| format!("{step}, but it was {actual:?}")));
    }
    for suspect in list("suspects") {
        let reason = suspect["reason"].as_str().unwrap();
        found.extend(
            lies(reason, line(&suspect), witness, count)
                .iter()
                .map(|lie| format!("{suspect}, but {lie}")),
        );
    }
    found
}

#[test]
fn every_value_in_the_report_is_that_of_its_step() {
    let config =
        Config { cases: 40, failure_persistence: None, max_shrink_iters: 40, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let noise = || prop::collection::vec(prop::sample::select(NOISE), 0..10);
    // After many rounds, no place takes pictures any more.
    let rounds = prop::sample::select(&[1, 150][..]);
    let programs = (noise(), prop::sample::select(FAULTS), noise(), rounds, 0..Ruby::all().len());
    let count = Count::default();
    let outcome = runner.run(&programs, |(before, (fault, failing, is_origin), after, rounds, ruby)| {
        let body = [OPENING, &before, &[fault], &after].concat();
        let body: String = body.iter().zip(3..).map(|(line, number)| line.replace('N', &number.to_string()) + "\n").collect();
        let program = format!("require_relative \"vendor/lib\"\n1.upto({rounds}) do |round|\n{body}next if round < {rounds}\n{failing}\nend\n");
        let project = project_with(&Ruby::all()[ruby], &program);
        project.write("vendor/lib.rb", LIBRARY);
        let witness = project.write(project.home().join("witness.rb"), include_str!("programs/witness.rb"));
        let mut plain = project.command(&Ruby::newest().executable);
        plain.arg(witness).arg("main.rb");
        let rows = text(&run(plain).stdout);
        let rows = rows.lines().map(|row| serde_json::from_str(row).unwrap());
        let witness: Witness = rows.map(|(line, text, value, receiver)| ((line, text), [value, receiver])).collect();
        prop_assert!(witness.len() > 10, "the plain program did not fail:\n{}", program);

        let failure = &report(&project, &["main.rb"])["failures"][0];
        let lies = all_lies(failure, &witness, &count);
        prop_assert!(lies.is_empty(), "{:#?}\n{}", lies, program);
        let planted = format!("main.rb:{}", 3 + OPENING.len() + before.len());
        let origin = place(&failure["origin"]);
        // A list that was emptied is to blame for what it lacks.
        let is_emptied = failure["origin"]["reason"].as_str().is_some_and(|it| it.contains("emptied"));
        prop_assert!(!is_origin || origin == planted || is_emptied, "{:#}\n{}", failure, program);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
    // Saying that nothing is known would be true too.
    let (claims, collections) = (count.claims.get(), count.collections.get());
    assert!(
        claims > 200 && collections > claims / 3,
        "{collections} of {claims} values showed contents"
    );
}
