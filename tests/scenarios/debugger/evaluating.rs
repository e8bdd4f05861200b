//! Evaluating at a stop.

use girb_testkit::wait_until;

use super::*;

#[test]
fn runs_on_the_stopped_thread_whatever_the_code_does() {
    in_every_mode(|ruby, mode| {
        let source = "\
require 'timeout'
Timeout.timeout(5) {}
def helper
  :helped
end
TracePoint.new(:class) { _1.self.autoload(:Item, './item') if _1.self.name == 'Shop' }.enable
autoload :Shop, './shop'
Thread.current[:tenant] = 'acme'
STOP
puts 'resumed'.upcase
";
        let scenario = Scenario::new(ruby)
            .with_env("GIRB_CONFIRM", "never")
            .with_env("GIRB_EVAL_TIMEOUT", "2")
            .with_file("shop.rb", "module Shop; end")
            .with_file("item.rb", "class Shop::Item; end");
        let mut session = Session::start(scenario, mode, source);
        session.run("break 4");
        let cases = [
            ("Thread.current[:tenant]", "acme"),
            ("Timeout.timeout(0.01) { sleep }", "Timeout::Error"),
            ("Thread.new { 6 * 7 }.value", "42"),
            ("Shop::Item", "\"result\":\"Shop::Item\""),
            ("kept = helper; debugger; puts 'said'", "said"),
            ("exit", "SystemExit"),
            ("raise Exception, 'worst'", "worst"),
            ("kept", ":helped"),
            // More than a pipe holds, so a thread must be started to read it.
            ("print 'x ' * 200_000, 'the end'", "the end"),
            ("$child = spawn('sleep 0.1; echo late'); print 'early'", "\"output\":\"early\""),
            ("Process.wait2($child).last.exitstatus", "\"result\":\"0\""),
        ];
        let calls = cases.map(|(code, _)| ("evaluate_code", json!({"code": code})));
        for (result, (_, expected)) in session.results_of(Step::calls(calls)).iter().zip(cases) {
            assert_contains!(result, expected);
        }

        session.script([evaluate("File.write('started', ''); loop {}"), Step::hang()]);
        session.terminal.type_line("qq go");
        wait_until("the code started", || session.project.root().join("started").exists());
        session.terminal.press(CTRL_C);
        assert_contains!(session.prompt(), "Interrupted", "app.rb:9");
        assert_lacks!(session.program_terminal().screen(), "RESUMED");
        session.terminal.type_line("continue");
        session.program_terminal().expect("RESUMED");
    });
}

#[test]
fn deadlines_hold_and_locks_work_in_an_idle_program_that_was_paused() {
    in_every_mode(|ruby, mode| {
        let source = "\
class Slow; def inspect = loop { sleep 0.01 }; end
def idle(slow, count = 7) = sleep
Thread.current[:tenant] = 'acme'
STOP
idle(Slow.new)
";
        let scenario = Scenario::new(ruby)
            .with_env("GIRB_CONFIRM", "never")
            .with_env("GIRB_EVAL_TIMEOUT", "0.5")
            .with_file("late.rb", "");
        let mut session = Session::start(scenario, mode, source);
        let locking = "p Mutex.new.synchronize { [require('./late'), Thread.current[:tenant]] }";
        let commands =
            ["p sleep", "continue", "pause", locking, "bt", "up", "info locals /count/", "up 3"];
        let results = session.results_of(debug_each(&commands));
        assert_contains!(results[0]["error"], "Timed out");
        assert_eq!(results[2]["stopped"]["at"], "app.rb:2");
        assert_eq!(results[3]["result"], "[true, \"acme\"]");
        assert_contains!(results[4]["output"], "idle");
        assert_contains!(results[6]["output"], "count = 7");
    });
}
