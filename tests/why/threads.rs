//! Hangs and races: what is said of them, and when nothing is. `eval/kinds` scores the suspects.

use girb_testkit::{Project, Rails, Ruby, Terminal};
use serde_json::Value;

use crate::support::*;

const STUCK: &str = "def drain(left)
  until left.empty?
    left.drop(1)
    puts 'going round' if (@turns = @turns.to_i + 1) == 50
  end
end
";

const DEADLOCK: &str = "a, b, ready = Mutex.new, Mutex.new, Queue.new
a.lock
Thread.new do
  b.synchronize do
    ready << true
    a.synchronize { 1 }
  end
end
ready.pop
b.synchronize { 2 }
";

/// Each thread has read before either writes.
const RACE: &str = "def meet = (@arrived << 1; Thread.pass until @arrived.size > 1)
def add(amount)
  before = @total
  meet
  @total = before + amount
end
@total, @arrived = 0, Queue.new
[5, 7].map { |amount| Thread.new { add(amount) } }.each(&:join)
";

fn reasons(list: &Value) -> String {
    let entries = list.as_array().into_iter().flatten();
    entries.map(|it| format!("{} {}\n", place(it), it["reason"].as_str().unwrap())).collect()
}

fn interrupted(project: &Project, command: &[&str]) -> Terminal {
    let mut terminal = Terminal::spawn(&girb_why(project, command));
    terminal.expect("going round");
    terminal.press("\x03");
    terminal
}

#[test]
fn control_c_names_the_line_that_keeps_a_loop_going_and_so_does_the_saved_run() {
    let project = project_with(
        Ruby::newest(),
        &format!("{STUCK}begin\n  drain([1, 2])\nensure\n  puts 'tidy'\nend"),
    );
    let mut terminal = interrupted(&project, &["main.rb"]);
    terminal.expect("error: Interrupt; the first suspect is main.rb:3");
    terminal.expect("the result of `left.drop(1)` is thrown away");
    assert_eq!(terminal.expect_exit(), 1);
    let failure = &report(&project, &["--run", "last"])["failures"][0];
    assert_eq!(
        (place(&failure["suspects"][0]).as_str(), &failure["origin"]),
        ("main.rb:3", &Value::Null)
    );
    assert_says(&failure["evidence"][0]["reason"], "`left.empty?` stays false");
}

#[test]
fn control_c_in_a_test_names_that_test() {
    let project = Rails::empty_project();
    let test = "require 'minitest/autorun'\nclass DrainTest < Minitest::Test\n  def test_it = drain([1])\nend";
    project.write("drain_test.rb", format!("{STUCK}{test}"));
    let mut terminal = interrupted(&project, &["drain_test.rb"]);
    terminal.expect("the first suspect is drain_test.rb:3");
    terminal.expect("in DrainTest#test_it");
    assert_eq!(terminal.expect_exit(), 1);

    project.write(
        "drain_spec.rb",
        format!("{STUCK}RSpec.describe('drain') {{ it('ends') {{ drain([1]) }} }}"),
    );
    let mut terminal = interrupted(&project, &["rspec", "drain_spec.rb"]);
    terminal.expect("Interrupt again");
    terminal.press("\x03");
    terminal.expect("the first suspect is drain_spec.rb:3");
    terminal.expect("in drain ends");
    assert_eq!(terminal.expect_exit(), 1);
}

#[test]
fn a_deadlock_that_ruby_ends_shows_who_took_each_lock() {
    for ruby in Ruby::all() {
        let failure =
            &report(&project_with(ruby, DEADLOCK), &["--timeout", "60", "main.rb"])["failures"][0];
        assert_eq!(failure["error"]["message"], "No live threads left. Deadlock?");
        let evidence = reasons(&failure["evidence"]).into();
        assert_says(
            &evidence,
            "main.rb:10 the main thread waits for `b`, which thread 2 took at main.rb:4",
        );
        assert_says(
            &evidence,
            "main.rb:6 thread 2 waits for `a`, which the main thread took at main.rb:2",
        );
    }
}

#[test]
fn a_dead_thread_is_shown_with_its_error_which_is_redacted() {
    let program = "jobs = Queue.new\nThread.new { raise \"refused #{ENV['SHOP_API_KEY']}\"; jobs.close }\njobs.pop";
    let mut project = project_with(Ruby::newest(), program);
    project.set_env("SHOP_API_KEY", "plum9tree4fig7bush");
    for arguments in [&["--timeout", "5", "main.rb"][..], &["--run", "last"]] {
        let report = report(&project, arguments);
        let failure = &report["failures"][0];
        assert_says(
            &failure["suspects"][0]["reason"],
            "thread 2 died here of RuntimeError: refused [redacted",
        );
        assert_eq!(failure["threads"][1]["status"], "dead");
        assert!(!report.to_string().contains("plum9tree"), "{report:#}");
    }
}

#[test]
fn a_lost_update_shows_both_lines() {
    let failure = &report_on(&format!("{RACE}raise 'short' if @total != 12"))["failures"][0];
    assert!(failure["origin"].is_null(), "{failure:#}");
    assert_eq!(places(&failure["evidence"]), ["main.rb:3", "main.rb:5"]);
    assert_says(&failure["suspects"][0]["reason"], "after it had read at main.rb:3, but another");
    assert_says(&failure["suspects"][0]["reason"], "held no lock");
}

#[test]
fn a_race_that_has_no_part_in_a_crash_leaves_its_origin() {
    let failure = &report_on(&format!("{RACE}name = {{}}[:name]\nname.size"))["failures"][0];
    assert_origin(failure, "main.rb:9");
    assert!(failure["evidence"].is_null(), "{failure:#}");
}

#[test]
fn threads_that_take_turns_properly_are_no_race() {
    for update in [
        "lock.synchronize { before = total; sleep 0.002; total = before + 1 }",
        "lock.lock; before = total; sleep 0.002; total = before + 1; lock.unlock",
        "if total < 99 then sleep 0.002; lock.synchronize { total += 1 if total < 99 } end",
        "puts total; sleep 0.002; lock.synchronize { total += 1 }",
        "sleep 0.002; list << 1; total = 12",
    ] {
        let program = format!(
            "total, list, lock = 0, [], Mutex.new
Array.new(3) {{ Thread.new {{ 4.times {{ {update} }} }} }}.each(&:join)
raise 'not a hundred' if total + list.size != 100"
        );
        let failure = &report_on(&program)["failures"][0];
        assert!(failure["evidence"].is_null(), "{update}: {failure:#}");
    }
}
