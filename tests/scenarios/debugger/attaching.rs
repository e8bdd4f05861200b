//! `girb attach`: finding a process, reading its files, and leaving it.

use std::net::TcpListener;
use std::os::unix::fs::FileTypeExt;
use std::os::unix::net::UnixListener;

use girb_testkit::wait_until;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::*;

const TICKER: &str = "\
puts 'ticking'
count = 0
loop do
  count += 1
  File.delete('ping') if File.exist?('ping')
  sleep 0.01
end
";

fn signal(terminal: &Terminal, signal: Signal) {
    kill(Pid::from_raw(terminal.pid() as i32), signal).unwrap();
}

#[test]
fn every_way_out_leaves_the_program_running() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).with_file("app.rb", TICKER);
        let mut session = Session::attached(scenario, "ticking");
        let ways: [fn(&mut Terminal); 5] = [
            |terminal| terminal.type_line("quit"),
            |terminal| terminal.press("\x04"),
            |terminal| signal(terminal, Signal::SIGTERM),
            |terminal| signal(terminal, Signal::SIGKILL),
            |terminal| {
                terminal.type_line("puts 'spin'; loop {}");
                terminal.expect("loop {}");
                signal(terminal, Signal::SIGHUP);
            },
        ];
        for leave in ways {
            assert_contains!(session.run("break 4; continue"), "Stopped at app.rb:4");
            leave(&mut session.terminal);
            session.terminal.expect_exit();
            // Twice, so that it has passed the line of the breakpoint.
            for _ in 0..2 {
                let ping = session.project.write("ping", "");
                wait_until("the program runs", || !ping.exists());
            }
            session.terminal = Terminal::spawn(session.project.command(GIRB).arg("attach"));
            session.prompt();
        }

        signal(session.program_terminal(), Signal::SIGKILL);
        session.program_terminal().expect_exit();
        session.terminal.type_line("next");
        session.terminal.expect("the process was killed, or its connection was lost");
        session.terminal.expect_exit();
    });
}

#[test]
fn reads_files_through_the_probe_of_a_process_on_a_port() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby)
            .with_file("app.rb", "x = 1\nx += 1\n")
            .with_file("lib/rates.rb", "RATE = 7\n");
        // The program has this girb loaded too, beside the one that is injected.
        let words =
            ["exec", "ruby", "-S", "rdbg", "--open", "--host=127.0.0.1", "--port=0", "app.rb"];
        let mut program = Terminal::spawn(&scenario.girb(&words));
        program.expect("TCP/IP (");
        let address = program.expect(")");
        wait_until("it stops", || program.screen().contains("wait for debugger connection"));
        let mut console = scenario.open(&["attach", address.trim_end_matches(')')]);
        let results = console.results_of(Step::calls([
            ("read_file", json!({"path": "lib/rates.rb"})),
            ("read_file", json!({"path": "missing.rb"})),
            ("find_file", json!({"pattern": "rat*.rb"})),
            ("search_code", json!({"pattern": "RATE = \\d"})),
            ("run_debug_command", json!({"command": "next"})),
        ]));
        let expected = ["RATE = 7", "does not exist", "lib/rates.rb", "lib/rates.rb", "x = 1"];
        for (result, expected) in results.iter().zip(expected) {
            assert_contains!(result, expected);
        }
    });
}

#[test]
fn a_secret_in_the_first_stop_stays_hidden() {
    let source = "api_token = 'kq7' + 'zr41xw9'\nSTOP\nx = 1\n";
    let mut session = Session::start(Scenario::new(Ruby::newest()), Mode::Attached, source);
    session.run("api_token = nil if (copy = api_token)");
    assert_lacks!(session.message_for("qq what is here?"), "kq7zr41xw9");
}

#[test]
fn the_prompt_edits_remembers_and_explains() {
    let mut session = Session::start(Scenario::new(Ruby::newest()), Mode::Attached, LEDGER);
    assert_contains!(session.run("otal * 7\x01t"), "=> 70");
    assert_contains!(session.run("\x1b[A0"), "=> 700");
    session.terminal.press(&format!("abandoned{CTRL_C}"));
    session.terminal.expect("abandoned");
    session.prompt();
    let shown = session.run("total +");
    assert_contains!(shown, "SyntaxError");
    assert_lacks!(shown, "(total", "thread_client");
    assert_contains!(session.run("help"), "qq QUESTION");
    assert_contains!(session.run("kill"), "only at the program's own prompt");
    assert_contains!(session.run("up"), "Frame #1: app.rb:19");
}

#[test]
fn a_wrong_setting_leaves_the_stop_as_it_is() {
    let scenario = with_socket_folder(Scenario::new(Ruby::newest()));
    let scenario = scenario.with_file("app.rb", "debugger\nputs 'went on'\n");
    let mut program = listening(&scenario);
    program.expect("wait for debugger connection");
    let output = scenario.girb(&["attach"]).env("GIRB_CONFIRM", "yes").output().unwrap();
    assert_contains!(String::from_utf8_lossy(&output.stderr), "GIRB_CONFIRM");
    assert_contains!(scenario.open(&["attach"]).greeting, "Stopped at app.rb:1");
}

#[test]
fn the_secrets_in_the_programs_own_environment_stay_hidden() {
    let source = "ENV['BILLING_TOKEN'] = 'kq7' + 'zr41xw9'\n$url = \"/pay/#{ENV['BILLING_TOKEN']}\"\nSTOP\nx = 1\n";
    let mut session = Session::start(Scenario::new(Ruby::newest()), Mode::Attached, source);
    let result = session.results_of(evaluate("$url")).remove(0);
    assert_eq!(result["result"], "\"/pay/[redacted: 10 chars]\"");
}

#[test]
fn a_bad_address_gets_one_clear_line() {
    let scenario = with_socket_folder(Scenario::new(Ruby::newest())).with_file("app.rb", "sleep");
    let check = |arguments: &[&str], problem: &str| {
        let output = scenario.girb(&["attach"]).args(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2));
        assert_contains!(String::from_utf8_lossy(&output.stderr), problem);
    };
    check(&[], "no debugger is listening");
    check(&["./nowhere"], "there is no such socket");
    let dead = scenario.project.root().join("dead");
    drop(UnixListener::bind(&dead).unwrap());
    check(&[dead.to_str().unwrap()], "nothing is listening there");

    let other = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = other.local_addr().unwrap().to_string();
    let server = std::thread::spawn(move || {
        let (mut stream, _) = other.accept().unwrap();
        std::io::Write::write_all(&mut stream, b"HTTP/1.1 400 Bad Request\r\n\r\n").unwrap();
        stream
    });
    check(&[&address], "not a Ruby debugger");
    server.join().unwrap();

    let _programs = [listening(&scenario), listening(&scenario)];
    let sockets = || scenario.project.home().read_dir().unwrap().flatten();
    wait_until("both listen", || {
        sockets().filter(|it| it.file_type().unwrap().is_socket()).count() == 2
    });
    check(&[], "several debuggers are listening");
}
