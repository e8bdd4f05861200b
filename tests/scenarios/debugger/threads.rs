//! Programs with several threads or processes.

use girb_testkit::wait_until;

use super::*;

#[test]
fn two_threads_that_stop_at_once_are_examined_one_at_a_time() {
    in_every_mode(|ruby, mode| {
        let source = "\
def work(name)
  Thread.current.name = name
  name.upcase
end
STOP
%w[left right].map { |name| Thread.new { work(name) } }.each(&:join)
";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        // The wait lets the other thread reach the breakpoint too.
        let look = "p sleep(0.2).then { [name, Thread.current.name].uniq }";
        let results = session.results_of(debug_each(&["break 3", "c", look, look, "c", look]));
        let name_at = |index: usize| {
            let thread = results[index]["stopped"]["thread"].as_str().expect("a thread");
            format!("[\"{}\"]", thread.rsplit(' ').next().unwrap())
        };
        assert_eq!(results[2]["result"], name_at(1));
        assert_eq!(results[3]["result"], name_at(1));
        assert_eq!(results[5]["result"], name_at(4));
        assert_ne!(name_at(1), name_at(4));
        assert_contains!(session.message_for("qq threads?"), "## Threads", "#0 main at app.rb:6");
    });
}

#[test]
fn a_program_that_has_forked_exits_at_once_and_leaves_no_core() {
    in_every_mode(|ruby, mode| {
        let source = "\
def work
  :done
end
STOP
Process.wait(fork { puts work })
x = 1
";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        let pid = session.terminal.pid();
        let results = session.results_at_exit(debug_each(&["break 2", "continue"]));
        assert_eq!(results[1]["program_output"], "done\n");
        assert_eq!(results[1]["exited"]["status"], 0);
        wait_until("the core has ended", || girb_testkit::cores_of(pid).is_empty());
    });
}
