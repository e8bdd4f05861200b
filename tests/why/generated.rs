//! Plants a nil in generated programs, among other nils that take the same roads.

use girb_testkit::Ruby;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::support::{place, project_with, report};

const PRELUDE: &str = "\
Pair = Struct.new(:left, :right)
Point = Data.define(:x, :y)
class Box
  attr_accessor :item, :other
  def initialize(item, other) = (@item = item; @other = other)
  def memo = @memo ||= @item
  def give = yield(@other, @item)
end
def second(_, value, *) = value
def named(other: nil, value: 1) = value
def gathered(*values, **options) = options.fetch(:value) { values.last }
";

/// Each hands on `V`, while `D` is another nil.
const ROADS: &[&str] = &[
    "V",
    "second(D, V, D)",
    "second(*[D, V])",
    "named(value: V, other: D)",
    "named(**{ other: D, value: V })",
    "gathered(D, value: V)",
    "gathered(D, V)",
    "Box.new(V, D).item",
    "Box.new(V, D).memo",
    "Box.new(V, D).give { |_, it| it }",
    "Box.new(D, D).tap { |box| box.item = V }.item",
    "Pair.new(D, V).right",
    "Pair.new(V, D)[:left]",
    "Point.new(D, V).y",
    "Point.new(x: V, y: D).with(y: 1).x",
    "[D, V, D][1]",
    "[D, V].last",
    "([D] << V)[-1]",
    "[1, V].map { |it| it }.last",
    "{ a: D, b: V }[:b]",
    "{ 'a' => V, 'b' => D }.fetch('a')",
    "{ a: D }.merge(a: V)[:a]",
    "{ a: { b: V, c: D } }.dig(:a, :b)",
    "{}.fetch(:a, V)",
    "(D || V)",
    "(V && D)",
    "(D ? D : V)",
    "V&.size",
    "(_, part = D, V; part)",
    "(raise 'x' rescue V)",
    "begin; V; ensure; D; end",
    "->(a, b) { b }.call(D, V)",
    "[1].each { break V }",
    "Thread.new { D; V }.value",
    "($kept = V; D; $kept)",
    "(case [D, V]; in [_, found] then found; end)",
];

const BIRTHS: &[&str] =
    &["nil", "{}[:a]", "[].first", "(1 if false)", "'a'.strip!", "[1].find { false }"];

#[test]
fn a_planted_nil_is_found() {
    let config = Config { cases: 24, failure_persistence: None, ..Config::default() };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let roads = prop::collection::vec(prop::sample::select(ROADS), 1..20);
    let programs = (prop::sample::select(BIRTHS), roads, 0..Ruby::all().len());
    let outcome = runner.run(&programs, |(birth, roads, ruby)| {
        let mut program = format!("{PRELUDE}v0 = {birth}\n");
        for (step, road) in roads.iter().enumerate() {
            let road = road.replace('V', &format!("v{step}")).replace('D', &format!("d{step}"));
            program += &format!("d{step} = {birth}\nv{} = {road}\n", step + 1);
        }
        program += &format!("v{}.size\n", roads.len());
        let report = report(&project_with(&Ruby::all()[ruby], &program), &["main.rb"]);
        let expected = format!("main.rb:{}", PRELUDE.lines().count() + 1);
        prop_assert_eq!(place(&report["failures"][0]["origin"]), expected, "\n{}", program);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}
