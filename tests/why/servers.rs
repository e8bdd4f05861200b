//! `girb why` on a server that keeps running.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use girb_testkit::{Project, Rails, Terminal};
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::{Value, json};

use crate::support::*;

const ROUTES: &str = r#"Rails.application.routes.draw do
  get "rates/:zone", to: "rates#show"
  %w[pay closed].each { |name| get name, to: "rates##{name}" }
end
"#;

const RATES: &str = r#"module Rate
  CENTS = { eu: 900, "us" => 1400 }

  def self.for(zone) = CENTS[zone]
end
"#;

const CONTROLLER: &str = r#"class RatesController < ActionController::Base
  def show
    @cents = Rate.for(params[:zone])
  end

  def pay
    given = params[params[:field]]
    given.unheard_of(given * 100)
  rescue NoMethodError
    Integer(given)
  end

  def closed
    head(Rate::CENTS.size > 1 ? 503 : 200)
  end
end
"#;

const RACK: &str = r#"STOCK = { "tea" => 3 }
require "rack"
def count(env)
  left = STOCK[env["PATH_INFO"][1..]]
  [200, {}, [(left - 1).to_s]]
end
"#;

/// Ruby 3.3.6 can hang if Puma closes a pipe to which its signal handler is still writing.
const PATIENT_PUMA: &str = r#"
require "puma/server"
Puma::Server.prepend(Module.new do
  def graceful_shutdown
    Thread.pass while Thread.main.backtrace.any?(/notify_safely/)
    super
  end
end)
"#;

fn application() -> Project {
    let project = Rails::app();
    project.write("config/puma.rb", project.read("config/puma.rb") + PATIENT_PUMA);
    project.write("config/routes.rb", ROUTES);
    project.write("app/models/rate.rb", RATES);
    project.write("app/controllers/rates_controller.rb", CONTROLLER);
    project.write("app/views/rates/show.html.erb", "<p>\n<%= @cents.fdiv(100) %></p>\n");
    project
}

/// The status and the body, whose length is checked.
fn get(port: u16, path: &str, headers: &str) -> (u16, String) {
    let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
    stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
    write!(stream, "GET {path} HTTP/1.0\r\nHost: localhost\r\n{headers}\r\n").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    let (head, body) = response.split_once("\r\n\r\n").unwrap();
    let head = head.to_lowercase();
    let length = head.lines().find_map(|it| it.strip_prefix("content-length: "));
    assert!(length.is_none_or(|it| it == body.len().to_string()), "{head}");
    (head[9..12].parse().unwrap(), body.to_owned())
}

fn panel(page: &str) -> Option<&str> {
    Some(page.split_once("<section id=\"girb\">")?.1.split_once("</section>")?.0)
}

fn in_terminal(project: &Project, command: &[&str]) -> (Terminal, u16) {
    let mut terminal = Terminal::spawn(&girb_why(project, command));
    terminal.expect("Listening on http://127.0.0.1:");
    let rest = terminal.expect("Use Ctrl-C");
    (terminal, rest.split_whitespace().next().unwrap().parse().unwrap())
}

/// A server under `girb why --json`, which writes its pid and port to a file.
struct Quiet {
    girb: Child,
    pid: Pid,
    port: u16,
}

impl Quiet {
    fn start(project: &Project, serving: &str) -> Quiet {
        let announce = "def announce(port) = File.write('address', \"#{$$} #{port}\\n\")";
        project.write("main.rb", format!("{RACK}{announce}\n{serving}"));
        let mut command = girb_why(project, &["--json", "main.rb"]);
        let girb = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let address =
            || std::fs::read_to_string(project.root().join("address")).unwrap_or_default();
        girb_testkit::wait_until("the server listens", || address().ends_with('\n'));
        let numbers: Vec<i32> = address().split_whitespace().flat_map(str::parse).collect();
        std::fs::remove_file(project.root().join("address")).unwrap();
        Quiet { girb, pid: Pid::from_raw(numbers[0]), port: numbers[1] as u16 }
    }

    fn stop(mut self) -> Value {
        kill(self.pid, Signal::SIGINT).unwrap();
        let report = serde_json::from_reader(self.girb.stdout.take().unwrap()).unwrap();
        self.girb.wait().unwrap();
        report
    }
}

impl Drop for Quiet {
    fn drop(&mut self) {
        if self.girb.try_wait().is_ok_and(|status| status.is_none()) {
            kill(self.pid, Signal::SIGKILL).ok();
        }
    }
}

const PUMA: &str = r#"require "puma"
require "puma/configuration"
app = Puma::Configuration::ConfigMiddleware.new(nil, method(:count))
server = Puma::Server.new(app, nil, max_threads: 4)
announce server.add_tcp_listener("127.0.0.1", 0).addr[1]
server.run.join
"#;

#[test]
fn a_failing_request_is_explained_as_it_happens_and_the_code_reloads() {
    let project = application();
    let (mut terminal, port) =
        in_terminal(&project, &["ruby", "bin/rails", "server", "-b", "127.0.0.1", "-p", "0"]);
    assert_eq!([get(port, "/rates/us", "").0, get(port, "/favicon.ico", "").0], [200, 404]);
    let (status, page) = get(port, "/rates/eu?token=1", "");
    terminal.expect("`@cents` is nil because of app/models/rate.rb:4");
    terminal.expect("in GET /rates/eu (500)");
    terminal.expect("the hash has the key :eu");
    assert_eq!(status, 500);
    for part in ["app/models/rate.rb:4", "<mark>CENTS[zone]</mark>", "show.html.erb:2", "<button"] {
        assert_says(&panel(&page).into(), part);
    }
    assert!(page.find("id=\"girb\"") < page.find("Extracted source"));

    project.write("app/models/rate.rb", format!("\n\n{RATES}"));
    let page = get(port, "/rates/eu", "").1;
    assert_says(&panel(&page).into(), "app/models/rate.rb:6");
    // Rails marks the call in a view that it has compiled again.
    assert_says(&page.into(), "<span class=\"error_highlight\">.fdiv</span>");
    assert_eq!(get(port, "/closed", "").0, 503);
    terminal.expect("HTTP 503");
    terminal.expect("Rate::CENTS.size > 1");
    assert_eq!(get(port, "/rates/us", "").0, 200);

    terminal.press("\x03");
    terminal.expect("summary: 3 failures, 2 origins found");
    assert_eq!(terminal.expect_exit(), 1);
    let saved = report(&project, &["--run", "last"]);
    let request = json!({"method": "GET", "path": "/rates/eu", "status": 500});
    assert_eq!(
        (&saved["failures"][1]["request"], &saved["failures"][1]["test"]),
        (&request, &Value::Null)
    );
    assert_origin(&saved["failures"][1], "app/models/rate.rb:6");
    let values = run(girb(
        &project,
        &[
            "query",
            "--test",
            "GET /closed",
            "values",
            "app/controllers/rates_controller.rb:14",
            "Rate::CENTS.size",
        ],
    ));
    assert_says(&text(&values.stdout).into(), "GET /closed");
}

#[test]
fn the_error_page_is_private_redacted_and_escaped_also_with_workers() {
    let mut project = application();
    project.set_env("PAYMENT_API_KEY", "plum9tree4fig7bush");
    let (mut terminal, port) = in_terminal(&project, &["bundle", "exec", "puma", "-w", "2"]);
    let shown = |query: &str| {
        let page = get(port, &format!("/pay?{query}"), "").1;
        panel(&page).unwrap_or_else(|| panic!("{page}")).to_owned()
    };
    let markup = shown("field=note&note=%3C/textarea%3E%3Cimg%20src=x%3E");
    assert_says(&markup.as_str().into(), "&lt;/textarea&gt;&lt;img src=x&gt;");
    assert!(!markup.contains("<img"), "{markup}");
    for (query, secret, mark) in [
        ("field=card_number&card_number=x4012x8888", "x4012x8888", "[FILTERED]"),
        ("field=note&note=plum9tree4fig7bush", "plum9tree4fig7bush", "[redacted"),
    ] {
        let markup = shown(query);
        assert!(!markup.contains(secret) && markup.contains(mark), "{markup}");
    }
    // A proxy on this machine names the client in a header.
    let (status, page) = get(port, "/rates/eu", "X-Forwarded-For: 192.0.2.1\r\n");
    assert_eq!((status, panel(&page)), (500, None));
    terminal.expect("because of app/models/rate.rb:4");
    terminal.press("\x03");
    terminal.expect("summary: 4 failures");
    assert_eq!(terminal.expect_exit(), 1);
}

#[test]
fn production_never_shows_it() {
    let mut project = application();
    let configuration =
        project.read("config/application.rb").replace("= Rails.env.local?", "= true");
    project.write("config/application.rb", configuration);
    project.set_env("RAILS_ENV", "production");
    let (mut terminal, port) = in_terminal(&project, &["bundle", "exec", "puma"]);
    let page = get(port, "/rates/eu", "").1;
    assert!(page.contains("Extracted source") && panel(&page).is_none(), "{page}");
    terminal.expect("because of app/models/rate.rb:4");
    terminal.press("\x03");
    assert_eq!(terminal.expect_exit(), 1);
}

#[test]
fn each_of_many_requests_on_many_threads_has_its_own_origin() {
    let project = Rails::empty_project();
    let server = Quiet::start(&project, PUMA);
    let port = server.port;
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(move || {
                for turn in 0..150 {
                    let (path, status) =
                        if turn % 30 == 29 { ("/jam", 500) } else { ("/tea", 200) };
                    assert_eq!(get(port, path, "").0, status);
                }
            });
        }
    });
    let report = server.stop();
    let failures = report["failures"].as_array().unwrap();
    assert_eq!((report["status"].as_str(), failures.len()), (Some("failed"), 20), "{report:#}");
    for failure in failures {
        assert_origin(failure, "main.rb:4");
        assert_eq!(failure["request"]["path"], "/jam");
        assert_eq!(failure["notes"], json!([]));
    }
    let saved = crate::support::report(&project, &["--run", "last"]);
    assert_origin(&saved["failures"][9], "main.rb:4");
    assert_says(&saved["notes"], "10 failures");
}

#[test]
fn webrick_is_followed_and_a_healthy_server_passes() {
    let webrick = r#"require "rackup/handler/webrick"
trap("INT") { Rackup::Handler::WEBrick.shutdown }
app = Rack::ShowExceptions.new(method(:count))
Rackup::Handler::WEBrick.run(app, Host: "127.0.0.1", Port: 0) { announce _1.config[:Port] }
"#;
    let project = Rails::empty_project();
    let server = Quiet::start(&project, webrick);
    assert_eq!(get(server.port, "/tea", "").0, 200);
    assert_eq!(server.stop()["status"], "passed");

    let server = Quiet::start(&project, webrick);
    assert_eq!(get(server.port, "/jam", "").0, 500);
    let report = server.stop();
    assert_eq!(
        (report["status"].as_str(), report["exit_code"].as_i64()),
        (Some("failed"), Some(0))
    );
    assert_origin(&report["failures"][0], "main.rb:4");
}

#[test]
fn a_hook_that_finds_no_method_says_so() {
    let project = project_with(
        girb_testkit::Ruby::newest(),
        "require_relative 'vendor/rails/engine'\nexit 1",
    );
    project.write("vendor/rails/engine.rb", "class Engine; def serve(env) = env; end");
    let notes = &report(&project, &["main.rb"])["notes"];
    assert_says(
        notes,
        "explaining a server's requests is turned off: this rails/engine.rb has no `call`",
    );
}

#[test]
fn an_application_in_config_ru_is_recorded() {
    let project = Rails::empty_project();
    project.write("config.ru", format!("{RACK}run method(:count)\n"));
    project.write("config/puma.rb", format!("bind 'tcp://127.0.0.1:0'{PATIENT_PUMA}"));
    let (mut terminal, port) = in_terminal(&project, &["puma"]);
    assert_eq!([get(port, "/jam", "").0, get(port, "/tea", "").0], [500, 200]);
    terminal.expect("`left` is nil because of config.ru:4");
    terminal.press("\x03");
    assert_eq!(terminal.expect_exit(), 1);
}
