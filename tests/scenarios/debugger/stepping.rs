//! Moving the program, to its next stop or its end.

use girb_testkit::wait_until;

use super::*;

#[test]
fn steps_and_reports_each_stop_in_two_model_calls() {
    in_every_mode(|ruby, mode| {
        let mut session = Session::start(Scenario::new(ruby), mode, LEDGER);
        let results = session.results_of(debug_each(&["next", "n", "next"]));
        assert_eq!(session.model.requests().len(), 2);
        let places: Vec<_> = results.iter().map(|result| &result["stopped"]["at"]).collect();
        assert_eq!(places, ["app.rb:8", "app.rb:9", "app.rb:10"]);
        assert_eq!(results[1]["stopped"]["changed"], json!(["label = \"start\""]));
        assert_eq!(results[2]["program_output"], "settling\n");
        wait_until("the user sees it", || {
            session.program_terminal().screen().lines().any(|line| line == "settling")
        });
        assert_contains!(
            session.terminal.screen().rsplit("Finished.").next().unwrap(),
            "app.rb:10"
        );

        let commands = ["step", "step", "bt", "up", "p amount", "down", "finish", "info locals"];
        let results = session.results_of(debug_each(&commands));
        assert_eq!(results[1]["stopped"]["variables"], json!(["total = 10", "amount = 5"]));
        assert_contains!(results[2]["output"], "Object#apply(total=10, amount=5)", "settle");
        assert_eq!(results[3]["stopped"]["at"], "app.rb:12");
        assert_eq!(results[4]["result"], "5");
        assert_contains!(results[6]["stopped"], "_return = 15");
        assert_contains!(results[7]["output"], "amount = 5");

        for (command, problem) in [
            ("jump 3", "not a debugger command"),
            ("next; kill!", "left to the user"),
            ("frame 99", "out of frame index"),
            ("delete 7", "no such breakpoint"),
            ("info nonsense", "unrecognized argument"),
        ] {
            assert_contains!(session.debug(command)["error"], problem);
        }
        assert_eq!(session.debug("wait")["stopped"]["at"], "app.rb:3");

        let last = session.results_at_exit(debug_each(&["continue", "next"]));
        let [.., ended, afterwards] = &last[..] else { panic!("two results") };
        assert_eq!(ended["exited"], json!({"status": 0}));
        assert_eq!(ended["program_output"], "settled\ntotal is -9\n");
        assert_eq!(afterwards["exited"], json!({"status": 0}));
    });
}

#[test]
fn reports_a_crash_and_a_status() {
    in_every_mode(|ruby, mode| {
        let source = "STOP\n{}.fetch(:price)\n";
        let mut session = Session::start(Scenario::new(ruby), mode, source);
        let result = session.results_at_exit(debug("continue")).remove(0);
        assert_eq!(result["exited"]["exception"], "KeyError: key not found: :price");
        assert_eq!(session.program_terminal().expect_exit(), 1);
    });
    on_every_ruby(|ruby| {
        let source = "at_exit { exit 3 }\nSTOP\n$left = :behind\n";
        let mut session = Session::start(Scenario::new(ruby), Mode::Local, source);
        let results = session.results_at_exit(debug_each(&["continue", "p $left"]));
        assert_eq!(results[0]["exited"], json!({"status": 3}));
        assert_eq!(results[1]["result"], ":behind");
    });
}

#[test]
fn a_program_that_runs_on_can_be_awaited_paused_and_interrupted() {
    in_every_mode(|ruby, mode| {
        let source = "\
count = 0
STOP
sleep 0.01 until File.exist?('go')
File.write('spinning', '')
loop { count += 1 }
";
        let scenario = Scenario::new(ruby).with_env("GIRB_EVAL_TIMEOUT", "0.3");
        let mut session = Session::start(scenario, mode, source);
        let results = session.results_of(debug_each(&["continue", "wait", "pause"]));
        assert_contains!(results[0]["status"], "still running");
        assert_contains!(results[1]["status"], "still running");
        assert_eq!(results[2]["stopped"]["at"], "app.rb:3");
        assert_eq!(results[2]["stopped"]["reason"], "pause");

        session.project.write("go", "");
        session.script([debug("continue"), Step::hang()]);
        session.terminal.type_line("qq go");
        wait_until("it spins", || session.project.root().join("spinning").exists());
        session.terminal.press(CTRL_C);
        assert_contains!(session.prompt(), "Interrupted", "app.rb:");
        assert_contains!(session.run("p count >= 0"), "true");
    });
}
