//! The native extension changes nothing but the cost.

use girb_recorder::saved::{Folder, LAST};
use girb_testkit::{Project, Ruby};
use regex::Regex;

use crate::support::{both_parsers, girb, girb_why, project_with, report, run, text};

const IS_NATIVE: &str = "p Girb::Recorder::Log.method(:step).source_location.nil?";

/// Each step of the run with its value, and how often its arm ran.
fn steps(project: &Project, native: &str) -> Vec<String> {
    let mut why = girb_why(project, &["main.rb"]);
    why.env("GIRB_NATIVE", native);
    assert_eq!(run(why).status.code(), Some(1));
    let saved = Folder::around(project.root()).open(LAST).expect("it was saved");
    let (run, address) = (saved.steps().expect("it opens"), Regex::new("0x[0-9a-f]+").unwrap());
    let process = run.processes().last().expect("a process");
    let (program, trace) = (run.program(), process.trace());
    let described = (0..trace.end()).map(|id| {
        let (step, value) = (trace.step(id), trace.value(id).show());
        let (line, runs) = (program.line_of(step.site), process.runs_of(program[step.site].arm));
        format!("line {line}, call {}, of {runs}: {}", step.call, address.replace_all(&value, ""))
    });
    described.collect()
}

#[test]
fn every_ruby_loads_it_unless_told_not_to() {
    for ruby in Ruby::all() {
        let project = project_with(ruby, IS_NATIVE);
        for (setting, expected) in [("", "true\n"), ("0", "false\n")] {
            let mut why = girb_why(&project, &["main.rb"]);
            why.env("GIRB_NATIVE", setting);
            assert!(text(&run(why).stdout).starts_with(expected), "{}", ruby.version);
        }
    }
}

#[test]
fn both_tapes_record_the_same_steps_and_values() {
    // The loop uses up the allowance for deep pictures, so that the second round takes shallow ones.
    let program = r#"
        Pair, Point = Struct.new(:left, :right), Data.define(:x)
        class Box; def initialize(it) = @it = it; end
        class Text < String; end
        def samples = [nil, true, 7, 2**61, 2**70, -1.5, 1e300, 3r, :a, "b#{1}".to_sym, "é" * 300, "é".dup, Text.new("t"),
          [1, [2]], [*1..50], { a: [1] }, (1..40).to_h { [_1, _1] }, Pair.new(1, "r"), Point.new([1]), 1..2,
          /x/, "x".match(/x/), Time.at(0).utc, Encoding::UTF_8, Box, Kernel, KeyError.new("k"), Box.new([3]), 2i]
        def assert(verdict) = verdict
        def round = <<~RUBY
          samples.each { |it| [it] }
          [String, Array, Hash, Struct, Data].flat_map { samples.grep(_1) }.each do |it|
            assert true
            it.force_encoding("BINARY") if it.is_a?(String)
            it[0] = it[-1] if it.respond_to?(:[]=)
            it.clear if it.respond_to?(:clear)
            it.freeze
          end
          { a: 1 }[:b]
          Integer("x") rescue Fiber.new { samples.size }.resume
          Thread.new { samples.first }.join
        RUBY
        File.write("first_test.rb", round)
        File.write("second_test.rb", round)
        load "./first_test.rb"
        wide = Array.new(150) { [_1] }
        64.times { [wide, wide, wide, wide, wide, wide] }
        load "./second_test.rb"
        GC.stress = true
        samples.first(20).each { |it| [it, { it => 1 }] }
        GC.stress = false
        GC.compact
        samples.first.size"#;
    for ruby in both_parsers() {
        let project = project_with(ruby, program);
        let (native, plain) = (steps(&project, ""), steps(&project, "0"));
        assert!(native.len() > 2000, "{}", native.len());
        native.iter().zip(&plain).for_each(|(native, plain)| assert_eq!(native, plain));
        assert_eq!(native.len(), plain.len());
    }
}

#[test]
fn what_passed_tests_made_in_gems_is_let_go_and_can_still_be_asked_about() {
    let library = "class Document
          def self.parse = new.tap { Array.new(3000) { Object.new } }
          def self.count = GC.start || ObjectSpace.each_object(self).count
        end";
    let program = r#"require "minitest/autorun"
        require_relative "vendor/document"
        class DocumentTest < Minitest::Test
          i_suck_and_my_tests_are_order_dependent!
          40.times { |n| define_method("test_#{n}") { assert Document.parse } }
          def test_last = flunk((Document.count < 10).to_s)
        end"#;
    for ruby in both_parsers() {
        let project = project_with(ruby, program);
        project.write("vendor/document.rb", library);
        assert_eq!(report(&project, &["main.rb"])["failures"][0]["error"]["message"], "true");
        let question =
            ["query", "--json", "--limit", "40", "values", "main.rb:5", "Document.parse"];
        let answer = text(&run(girb(&project, &question)).stdout);
        assert_eq!(answer.matches("#<Document").count(), 40, "{answer}");
    }
}
