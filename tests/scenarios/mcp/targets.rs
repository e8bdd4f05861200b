//! Launched and attached programs.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use girb_scripted_model::Wire;
use girb_testkit::{McpClient, Rails, Ruby, wait_until};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use super::repl::run;
use super::{CART, is_alive, scenario};
use crate::support::{Scenario, assert_contains, assert_lacks, on_every_ruby};

const SERVER: &str = include_str!("../../fixtures/mcp/server.rb");

#[track_caller]
fn launch(client: &mut McpClient, file: &str, breakpoints: &[&str]) -> Value {
    client.call("launch", json!({"command": ["ruby", file], "breakpoints": breakpoints}))
}

#[track_caller]
fn evaluate(client: &mut McpClient, code: &str) -> Value {
    client.call("evaluate_code", json!({"code": code}))["result"].take()
}

fn first_pid(client: &mut McpClient) -> u64 {
    client.call("targets", json!({}))["targets"][0]["pid"].as_u64().unwrap()
}

#[test]
fn one_script_searches_stops_and_compares_frames() {
    on_every_ruby(|ruby| {
        let scenario = Scenario::new(ruby).without_model().with_file("cart.rb", CART);
        let code = r#"
            const place = (await rg('PRICES\\[')).split(':').slice(0, 2).join(':');
            o.printed = (await launch({command: ['ruby', 'cart.rb'], breakpoints: ['cart.rb:19']})).program_output;
            dbg(`break ${place} if: item == "Tea"`); dbg('continue');
            const values = [rb('item'), (dbg('up'), rb('sum')), (dbg('frame 3'), rb('items.size'))];
            o.values = (await Promise.all(values)).map((it) => it.result ?? it.error);
            o"#;
        assert_eq!(
            run(&mut scenario.mcp(&[]), code),
            json!({"printed": "adding up\n", "values": ["\"Tea\"", "7", "3"]})
        );
    });
}

#[test]
fn a_programs_output_is_returned_and_stays_off_the_stream() {
    let program = "STDOUT.puts '{\"jsonrpc\"'; warn 'log'; system 'echo child'; p $stdin.read\n\
        api_token = 'zq81-hunter-77'\nraise 'broken'";
    let scenario = scenario().with_file("noisy.rb", program);
    let mut client = scenario.mcp(&[]);
    let stop = launch(&mut client, "noisy.rb", &[]);
    assert_contains!(stop["program_output"], "jsonrpc", "log", "child");
    assert_contains!(stop["stopped"]["exception"], "broken");
    let printed = client.call("evaluate_code", json!({"code": "print api_token"}));
    assert_lacks!(format!("{stop}{printed}"), "zq81-hunter-77");
    assert_contains!(
        client.failure("run_debug_command", json!({"command": "next"})),
        "has crashed"
    );
    let again = client.call("launch", json!({"command": "ruby noisy.rb"}));
    assert_contains!(again["note"], "Also live: t1 (ruby noisy.rb)");
    client.call("detach", json!({"target": "t2"}));
}

#[test]
fn a_call_goes_to_the_target_that_it_names() {
    let scenario =
        scenario().with_file("cart.rb", CART).with_file("other/b.rb", "name = :b\nraise");
    let mut client = scenario.mcp(&[]);
    assert_contains!(client.failure("evaluate_code", json!({"code": "1"})), "launch, or attach");
    assert_eq!(launch(&mut client, "cart.rb", &["cart.rb:10"])["target"], "t1");
    client.call("launch", json!({"command": ["ruby", "b.rb"], "cwd": "other"}));

    let ambiguous = client.failure("evaluate_code", json!({"code": "1"}));
    assert_contains!(ambiguous, "t1 (ruby cart.rb), t2 (ruby b.rb)");
    let unknown = client.failure("evaluate_code", json!({"code": "1", "target": "t9"}));
    assert_contains!(unknown, "no target t9", "t1");
    assert_contains!(
        client.call("get_source", json!({"target": "total", "target_id": "t1"})),
        "sum += price"
    );
    assert_contains!(
        client.call("read_file", json!({"path": "b.rb", "target": "t2"})),
        "name = :b"
    );
    let both = "[rb('name'), evaluate_code({code: 'items.size', target: 't1'})]";
    let both = client.call("repl", json!({"code": both, "target": "t2"}))["result"].take();
    assert_eq!([&both[0]["result"], &both[1]["result"]], [":b", "3"]);
    assert_contains!(client.failure("rails_routes", json!({"target": "t1"})), "does not apply");

    let pid = first_pid(&mut client);
    assert_eq!(client.call("detach", json!({"target": "t1"}))["state"], "ended");
    assert!(!is_alive(pid));
    assert_eq!(evaluate(&mut client, "name"), ":b");
}

#[test]
fn a_crash_or_a_cancelled_call_leaves_the_server_usable() {
    let scenario = scenario().with_file("cart.rb", CART).with_env("GIRB_EVAL_TIMEOUT", "600");
    let mut client = scenario.mcp(&[]);
    assert_contains!(
        client.failure("launch", json!({"command": ["no-such-program"]})),
        "cannot run"
    );
    assert_contains!(client.failure("launch", json!({"command": 7})), "command: invalid type");
    launch(&mut client, "cart.rb", &["cart.rb:10"]);

    let id = client.begin("evaluate_code", json!({"code": "File.write('busy', ''); loop {}"}));
    wait_until("the evaluation starts", || scenario.project.root().join("busy").exists());
    assert_contains!(client.call("read_file", json!({"path": "cart.rb"})), "PRICES");
    client.cancel(id);
    assert_eq!(evaluate(&mut client, "items.size"), "3");

    kill(Pid::from_raw(first_pid(&mut client) as i32), Signal::SIGKILL).unwrap();
    let failure = client.failure("evaluate_code", json!({"code": "1"}));
    assert_contains!(failure["error"], "t1 has ended", "Launch it");
    assert_eq!(failure["exited"]["signal"], 9);
    assert_eq!(client.call("targets", json!({}))["targets"][0]["state"], "ended");
    launch(&mut client, "cart.rb", &["cart.rb:10"]);
    assert_eq!(evaluate(&mut client, "items.size"), "3");
}

#[test]
fn launched_programs_end_with_the_server() {
    for signal in [None, Some(Signal::SIGTERM), Some(Signal::SIGKILL)] {
        let scenario = scenario().with_file("cart.rb", CART);
        let mut client = scenario.mcp(&[]);
        launch(&mut client, "cart.rb", &["cart.rb:10"]);
        let pid = first_pid(&mut client);
        kill(Pid::from_raw(client.pid() as i32), signal).unwrap();
        client.close();
        wait_until("the program ends", || !is_alive(pid));
    }
}

#[test]
fn a_request_returns_its_stop_and_then_its_response() {
    let scenario = scenario().with_file("server.rb", SERVER);
    let mut client = scenario.mcp(&[]);
    launch(&mut client, "server.rb", &["server.rb:15", "server.rb:8 if: path == '/stop'"]);
    let base = format!("http://127.0.0.1:{}", evaluate(&mut client, "port").as_str().unwrap());
    let mut request = |path: &str| {
        client.try_call(
            "http_request",
            json!({"method": "post", "url": format!("{base}{path}"), "body": {"a": 1}}),
        )
    };

    let plain = request("/plain").unwrap();
    assert_eq!(plain["response"]["body"], r#"hello /plain {"a":1}"#);
    assert_contains!(plain["program_output"], "listening on", "served /plain");
    assert_eq!(request("/stop").unwrap()["stopped"]["at"], "server.rb:8");

    evaluate(&mut client, "greeting = 'changed'");
    let resumed = client.call("run_debug_command", json!({"command": "continue"}));
    assert_eq!(
        (&resumed["response"]["status"], &resumed["response"]["body"]),
        (&json!(200), &json!("changed"))
    );
    assert_contains!(
        client.failure("http_request", json!({"method": "GET", "url": "/a"})),
        "must be like"
    );
    let crash =
        client.try_call("http_request", json!({"method": "GET", "url": format!("{base}/crash")}));
    assert_eq!(crash.unwrap_or_else(|failure| failure)["exited"]["status"], 3);
}

struct Program(Child);

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.0.kill().and(self.0.wait());
    }
}

/// Runs `ruby` with the debugger listening at a socket in the project, until a line has `ready`.
fn open_to_attach(
    scenario: &Scenario,
    ruby: &Ruby,
    arguments: &[&str],
    ready: &str,
) -> (Program, String) {
    let mut command = scenario.project.command(&ruby.executable);
    command
        .arg("-rdebug/open_nonstop")
        .args(arguments)
        .stdout(Stdio::piped())
        .stderr(Stdio::null());
    let mut program = Program(command.spawn().unwrap());
    let mut lines = BufReader::new(program.0.stdout.as_mut().unwrap()).lines();
    let line = lines.find_map(|line| line.ok().filter(|line| line.contains(ready))).unwrap();
    wait_until("the debugger listens", || {
        std::fs::read_dir(scenario.project.home().join("s")).unwrap().next().is_some()
    });
    (program, line)
}

fn with_own_sockets(scenario: Scenario) -> Scenario {
    let folder = scenario.project.home().join("s");
    std::fs::create_dir(&folder).unwrap();
    scenario.with_env("RUBY_DEBUG_SOCK_DIR", folder.to_str().unwrap())
}

#[test]
fn an_attached_program_runs_on_when_the_server_ends() {
    let scenario = with_own_sockets(scenario().with_file("server.rb", SERVER));
    let (_program, line) = open_to_attach(&scenario, Ruby::newest(), &["server.rb"], "listening");
    let url = format!("http://127.0.0.1:{}/a", line.rsplit(' ').next().unwrap());
    let get = json!({"method": "GET", "url": url});

    let mut client = scenario.mcp(&["--read-only"]);
    assert_eq!(client.call("targets", json!({}))["attachable"].as_array().unwrap().len(), 1);
    assert_eq!(client.call("attach", json!({}))["target"], "t1");
    assert_eq!(client.call("attach", json!({}))["target"], "t1");
    client.call("run_debug_command", json!({"command": "break server.rb:8"}));
    assert_eq!(client.call("http_request", get.clone())["stopped"]["at"], "server.rb:8");
    assert_eq!(evaluate(&mut client, "path"), "\"/a\"");
    for (tool, arguments) in [
        ("evaluate_code", json!({"code": "File.write('a', '')"})),
        ("launch", json!({"command": ["ruby", "server.rb"]})),
        ("http_request", json!({"method": "DELETE", "url": url})),
    ] {
        assert_contains!(client.failure(tool, arguments), "read-only");
    }
    assert!(client.close().success());

    assert_eq!(scenario.mcp(&[]).call("http_request", get)["response"]["body"], "hello /a ");
}

#[test]
fn rails_has_its_tools_within_the_budget_and_production_is_read_only() {
    let scenario = Scenario::in_project(Rails::app(), Wire::ChatCompletions).without_model();
    let scenario = scenario.with_file(
        "stop.rb",
        "require_relative 'config/environment'\nRails.env = 'production'\nraise",
    );
    let mut client = scenario.mcp(&[]);
    let tools = json!(client.tools()).to_string();
    let bytes = tools.len() + client.greeting["instructions"].to_string().len();
    assert!(bytes <= 14_000, "{bytes} bytes");
    assert_contains!(tools, "rails_model_info", "query_model");

    client.call("launch", json!({"command": ["ruby", "stop.rb"], "wait": 60}));
    assert_contains!(client.call("rails_routes", json!({"filter": "orders"})), "/orders");
    assert_contains!(
        client.failure("evaluate_code", json!({"code": "Order.delete_all"})),
        "read-only"
    );
    assert_contains!(run(&mut client, "put('a.rb', '')"), "read-only");
}

#[test]
fn the_users_ruby_is_found_from_an_editors_bare_path() {
    let ruby = Ruby::newest();
    for has_shell in [true, false] {
        let mut scenario = scenario().with_env("PATH", "/usr/bin:/bin");
        scenario = scenario.with_file("app.rb", "raise RUBY_VERSION");
        let home = scenario.project.home().to_owned();
        if has_shell {
            let profile =
                format!("echo welcome\nexport PATH='{}':$PATH", ruby.bin_folder().display());
            scenario.project.write(home.join(".profile"), profile);
            scenario = scenario.with_env("SHELL", "/bin/sh");
        } else {
            std::fs::create_dir_all(home.join(".rbenv/shims")).unwrap();
            std::os::unix::fs::symlink(&ruby.executable, home.join(".rbenv/shims/ruby")).unwrap();
        }
        // An editor has no terminal.
        let mut command = scenario.project.command(&ruby.executable);
        command.args(["-e", "Process.setsid; exec(*ARGV)", crate::support::GIRB, "mcp"]);
        let stop = launch(&mut McpClient::start(command), "app.rb", &[]);
        assert_contains!(stop["stopped"]["exception"], ruby.version);
    }
}
