//! Every way for a command to end gets a clear report.

use girb_testkit::{Project, Ruby, Terminal};

use crate::support::*;

#[test]
fn a_command_that_passes_keeps_its_output_to_itself() {
    let project = project_with(Ruby::newest(), "puts 1; Integer('x') rescue nil");
    let output = run(girb_why(&project, &["main.rb"]));
    assert_eq!((output.status.code(), text(&output.stdout).as_str()), (Some(0), "1\n"));
    assert_eq!(report(&project, &["main.rb"])["failures"].as_array().map(Vec::len), Some(0));
}

#[test]
fn a_missing_command_is_girbs_own_error() {
    for (command, message) in [("no-such-tool", "no such command"), ("no.rb", "no such file")] {
        let output = run(girb_why(&Project::new(Ruby::newest()), &[command]));
        assert_eq!(output.status.code(), Some(2));
        assert!(text(&output.stderr).contains(message), "{}", text(&output.stderr));
    }
}

#[test]
fn a_command_without_ruby_says_so() {
    let report = report(&Project::new(Ruby::newest()), &["sh", "-c", "echo out; exit 3"]);
    assert_eq!((report["exit_code"].as_i64(), report["stdout"].as_str()), (Some(3), Some("out\n")));
    assert_says(&report["notes"], "no Ruby");
}

#[test]
fn a_syntax_error_is_its_own_origin() {
    for ruby in both_parsers() {
        let project = project_with(ruby, "require_relative 'broken'");
        project.write("broken.rb", "a = 1\nb = (a +)\nputs b\n");
        for script in ["main.rb", "broken.rb"] {
            let failure = &report(&project, &[script])["failures"][0];
            assert_eq!(failure["error"]["class"], "SyntaxError");
            assert_origin(failure, "broken.rb:2");
        }
    }
}

#[test]
fn an_immediate_exit_is_traced() {
    let report = report_on("token = ENV['NONE']\nat_exit { puts 1 }\nexit!(4) unless token");
    assert_eq!((report["exit_code"].as_i64(), report["stdout"].as_str()), (Some(4), Some("")));
    assert_origin(&report["failures"][0], "main.rb:1");
}

#[test]
fn signals_are_named() {
    let killed = report_on("Process.kill(:KILL, $$)");
    assert_eq!((killed["signal"].as_str(), killed["exit_code"].as_i64()), (Some("SIGKILL"), None));
    let ended = report_on("a = 1\nProcess.kill(:TERM, $$); sleep");
    assert_eq!(ended["signal"], "SIGTERM");
    assert_eq!(place(&ended["failures"][0]["raised_at"]), "main.rb:2");
    assert!(ended["failures"][0]["origin"].is_null());
}

#[test]
fn control_c_ends_the_command_and_is_explained() {
    let project = project_with(Ruby::newest(), "puts 'ready'; sleep");
    let mut terminal = Terminal::spawn(&girb_why(&project, &["main.rb"]));
    terminal.expect("ready");
    terminal.press("\x03");
    terminal.expect("error: Interrupt");
    assert_eq!(terminal.expect_exit(), 1);
}

#[test]
fn a_hang_shows_every_thread() {
    let program = "queue = Queue.new\nThread.new { queue.pop }.name = 'consumer'\nn = 1\nwhile n != 10\n  n = (n + 2) % 100\n  sleep 0.01\nend";
    let report = report(&project_with(Ruby::newest(), program), &["--timeout", "5", "main.rb"]);
    let failure = &report["failures"][0];
    assert_eq!(report["status"], "timeout");
    assert_says(&failure["threads"][0]["backtrace"], "main.rb:");
    assert_eq!(failure["threads"][1]["name"], "consumer");
    assert_says(&failure["threads"][1]["backtrace"], "main.rb:2");
    assert!(places(&failure["suspects"]).contains(&"main.rb:4".to_owned()), "{failure:#}");
}

#[test]
fn a_fork_inherits_what_its_parent_recorded() {
    let report =
        report_on("bad = nil\nGC.start\nProcess.wait(fork { bad.size })\nexit $?.exitstatus");
    assert_origin(&report["failures"][0], "main.rb:1");
}

#[test]
fn a_child_ruby_is_recorded() {
    let project = project_with(Ruby::newest(), "system('ruby', 'child.rb', exception: true)");
    project.write("child.rb", "bad = nil\nbad.size");
    assert_origin(&report(&project, &["main.rb"])["failures"][0], "child.rb:1");
}

#[test]
fn inline_code_is_recorded() {
    for ruby in both_parsers() {
        let report = report(&Project::new(ruby), &["ruby", "-e", "bad = nil", "-e", "bad.size"]);
        assert_origin(&report["failures"][0], "-e:1");
    }
}

#[test]
fn a_long_run_says_what_it_dropped_and_claims_nothing_from_it() {
    let looping = |body: &str| {
        let program =
            format!("limit = nil\nn = 0\nwhile n < 300_000\n  n += 1\n  {body}\nend\nlimit + 1");
        let failure = report_on(&program)["failures"][0].clone();
        assert_says(&failure["notes"], "the middle of the run was dropped");
        failure
    };
    assert_origin(&looping("limit = nil if n < 0"), "main.rb:1");
    let hidden = looping("limit = nil if n == 100_000");
    assert!(hidden["origin"].is_null(), "{hidden:#}");
    assert_eq!(place(&hidden["suspects"][0]), "main.rb:5");
}

#[test]
fn large_values_are_let_go_without_losing_the_trail() {
    let report = report_on("bad = nil\n300.times { 'x' * 1_000_000 }\nbad.size");
    assert_origin(&report["failures"][0], "main.rb:1");
}

#[test]
fn a_ruby_that_is_too_old_runs_unrecorded() {
    let project = project_with(Ruby::newest(), "p defined?(Girb)\nnil.size");
    project.write("old.rb", "$VERBOSE = nil\nRUBY_VERSION = '3.1.2'\n$VERBOSE = false");
    let report = report(&project, &["ruby", "--disable-gems", "-r./old", "main.rb"]);
    assert_eq!(report["stdout"], "nil\n");
    assert_says(&report["stderr"], "girb needs Ruby 3.2 or newer");
    assert_says(&report["notes"], "no Ruby that girb could record");
}
