//! The trace of a real run, as queries and replay read it.

use girb_recorder::{Recording, record};
use girb_testkit::Ruby;
use girb_trace::{EffectKind, Ending, Kind, Loss, Outcome, Run, SiteId};

use crate::library::options;
use crate::support::project_with;

async fn recording(program: &str) -> Recording {
    let project = project_with(Ruby::newest(), program);
    record(options(&project)).await.expect("it runs").recording
}

fn method(run: &Run, title: &str) -> SiteId {
    let is_it =
        |&id: &SiteId| matches!(&run.program()[id].kind, Kind::Scope(it) if *it.name == *title);
    run.program().ids().find(is_it).expect("it is defined")
}

#[tokio::test]
async fn calls_have_their_arguments_their_ending_and_their_parent() {
    let program = "def take(list)
          list.each { |it| return it if it == 2 }
          throw :done if list.empty?
          raise 'none'
        end
        list = [1, 2]
        take(list)
        list.pop
        take(list) rescue $seen = true
        Thread.new { catch(:done) { take([]) } }.join
        puts 'over'
        raise 'stop'";
    recording(program).await.read(|run| {
        let (program, trace) = (run.program(), run.processes().last().expect("a process").trace());
        let line = |step| program.line_of(trace.step(step).site);
        let calls: Vec<_> =
            trace.steps_of(method(run, "take")).iter().map(|&it| trace.step(it).call).collect();
        let described = calls.iter().map(|&call| {
            let ending = match trace.ending_of(program, call) {
                Ending::Returned(step) => trace.value(step).show(),
                Ending::Raised(index) => {
                    format!("rescued at {:?}", trace.raises()[index].handler.map(line))
                }
                other => format!("{other:?}"),
            };
            let argument = trace.value(trace.arguments_of(program, call)[0]).show();
            format!("{argument} from {:?}: {ending}", trace.call(call).called_after.map(line))
        });
        let expected = [
            "[1, 2] from Some(7): 2",
            "[1] from Some(9): rescued at Some(9)",
            "[] from Some(10): Left",
        ];
        assert_eq!(described.collect::<Vec<_>>(), expected);
        let threads: Vec<_> =
            calls.iter().map(|&it| trace.fiber_of(it).and_then(|it| it.1)).collect();
        assert!(threads[0].is_some() && threads[0] == threads[1] && threads[1] != threads[2]);
        let effects: Vec<_> = trace.effects().iter().map(|it| (it.kind, line(it.step))).collect();
        assert_eq!(effects, [(EffectKind::Variable, 9), (EffectKind::Output, 11)]);
    });
}

#[tokio::test]
async fn a_passed_test_leaves_its_counts_and_its_shared_writes() {
    let program = "require 'minitest/autorun'
        def double(n) = n * 2
        class LongTest < Minitest::Test
          i_suck_and_my_tests_are_order_dependent!
          def test_1 = 20_000.times { |n| double(n); $mode = :fast if n == 9000 }
          def test_2 = 20_000.times { |n| double(n) }
          def test_3 = skip
          def test_4 = flunk
        end";
    recording(program).await.read(|run| {
        let (program, process) = (run.program(), run.processes().last().expect("a process"));
        let (trace, double) = (process.trace(), method(run, "double"));
        let outcomes: Vec<_> = process.segments().iter().filter_map(|it| it.outcome).collect();
        assert_eq!(outcomes, [Outcome::Passed, Outcome::Passed, Outcome::Skipped, Outcome::Failed]);
        assert_eq!(process.runs_of(program[double].arm), 40_000);
        assert!(trace.steps_of(double).len() < 10_000 && process.ran_unseen(program, double));
        assert!(trace.gaps().iter().any(|gap| gap.loss == Loss::PassedTests));
        assert_eq!(process.gaps_in(process.segments().last()).count(), 0);

        let first = &process.segments()[0];
        assert!(
            first.counts.as_ref().expect("they are kept").contains(&(program[double].arm, 20_000))
        );
        let [write] = trace.shared_writes("$mode") else { panic!("the write was not kept") };
        assert!(process.steps_in(first).contains(write) && trace.value(*write).show() == ":fast");
    });
}

#[tokio::test]
async fn a_site_has_one_key_whatever_was_loaded_before() {
    let mut keys = Vec::new();
    for first in ["", "def other = 1"] {
        let project =
            project_with(Ruby::newest(), "require_relative 'first'\nrequire_relative 'part'");
        project.write("first.rb", first);
        project.write("part.rb", "def part = 1");
        let recording = record(options(&project)).await.expect("it runs").recording;
        keys.push(
            recording.read(|run| (method(run, "part"), run.program().key_of(method(run, "part")))),
        );
    }
    assert!(keys[0].0 != keys[1].0 && keys[0].1 == keys[1].1);
}
