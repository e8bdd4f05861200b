//! Breakpoints in requests, under Puma.

use std::io::{Read, Write};
use std::net::TcpStream;

use girb_testkit::{Terminal, wait_until};
use serde_json::json;

use super::guarding::answering;
use super::*;
use crate::debugger::with_socket_folder;

const CONTROLLER: &str = r#"class ReportsController < ActionController::Base
  def totals
    totals = Order.all.map(&:total_cents)
    debugger
    render json: totals
  end

  def visit
    Order.transaction do
      order = Customer.first.orders.create!
      debugger
      order.paid!
    end
    render json: [Order.paid.count, Customer.first.city, $commits]
  end
end
"#;

const ROUTES: &str = r#"Rails.application.routes.draw do
  get "reports/:year/totals", to: "reports#totals"
  get "visit", to: "reports#visit"
end
"#;

fn reporting() -> Scenario {
    application()
        .with_file("app/controllers/reports_controller.rb", CONTROLLER)
        .with_file("app/models/billing.rb", "module Billing; end")
        .with_file("app/models/billing/tax.rb", "class Billing::Tax; end")
        .with_file("app/models/billing/tax/rate.rb", "Billing::Tax::Rate = 23")
        .with_file("config/routes.rb", ROUTES)
}

/// A request that has been sent.
struct Pending(TcpStream);

impl Pending {
    fn get(port: u16, path: &str) -> Pending {
        let mut stream = TcpStream::connect(("127.0.0.1", port)).unwrap();
        stream.set_read_timeout(Some(std::time::Duration::from_secs(60))).unwrap();
        write!(stream, "GET {path} HTTP/1.0\r\nHost: localhost\r\n\r\n").unwrap();
        Pending(stream)
    }

    #[track_caller]
    fn body(mut self) -> String {
        let mut response = String::new();
        self.0.read_to_string(&mut response).unwrap();
        assert_contains!(response, " 200 OK");
        response.split_once("\r\n\r\n").unwrap().1.to_owned()
    }
}

/// Waits until Puma has started, and returns its port.
pub(super) fn port_of(terminal: &mut Terminal) -> u16 {
    terminal.expect("Listening on http://127.0.0.1:");
    let rest = terminal.expect("Use Ctrl-C");
    rest.split_whitespace().next().unwrap().parse().unwrap()
}

fn serve(scenario: Scenario, options: &[&str]) -> (Console, u16) {
    let mut terminal =
        Terminal::spawn(scenario.girb(&["exec", "bundle", "exec", "puma"]).args(options));
    let port = port_of(&mut terminal);
    let Scenario { project, model, .. } = scenario;
    (Console { terminal, model, project, greeting: String::new() }, port)
}

#[test]
fn a_breakpoint_shows_the_request_and_guards_its_transaction() {
    let (mut console, port) = serve(reporting(), &[]);
    // Neither the model's SQL nor that of an earlier request must be counted.
    for _ in 0..2 {
        let request = Pending::get(port, "/reports/2024/totals?password=opensesame1&page=2");
        console.prompt();
        console.call("evaluate_code", json!({"code": "Customer.count"}));
        let message = console.run("qq /context");
        assert_contains!(
            message.replace("\n    ", " ").replace("\n  ", "\n"),
            "GET /reports/2024/totals?password=[FILTERED]&page=2 → ReportsController#totals",
            "by the route /reports/:year/totals",
            r#""page" => "2", "year" => "2024"}"#,
            "3 queries\nSELECT \"orders\".* FROM \"orders\"\n2 times from app/models/order.rb:13",
        );
        assert_lacks!(message, "opensesame1", "@_request", "4 queries", "6 queries");
        let rate = console.call("evaluate_code", json!({"code": "Billing::Tax::Rate"}));
        assert_eq!(rate["result"], "23");
        super::assert_prompt_is_small(&console);
        console.terminal.type_line("continue");
        assert_eq!(request.body(), "[4200,3900]");
    }

    let request = Pending::get(port, "/visit");
    console.prompt();
    // Code that runs along with the program cannot wait for an answer, so it may only read.
    let expressions = ["Visitor.first.greeting", "Order.count"];
    let at = "app/controllers/reports_controller.rb:12";
    let tracked =
        console.call("track", json!({"expressions": expressions, "at": at, "until": "true"}));
    assert_contains!(tracked, "girb stopped a write");
    let code = "[Order.count, Visitor.first.greeting, Customer.first.city]";
    assert_contains!(answering(&mut console, code, &["n"]).1["error"], "the user declined");
    assert_eq!(
        answering(&mut console, code, &["r"]).1["result"],
        r#"[3, "Hello, Alice", "Lisbon+"]"#
    );
    console.script([evaluate(code)]);
    console.terminal.type_line("qq go");
    console.terminal.expect("[y/N/a/r]");
    console.terminal.press(CTRL_C);
    assert_contains!(console.prompt(), "Interrupted.");
    console.terminal.type_line("continue");
    assert_eq!(request.body(), r#"[2,"Lisbon",null]"#);
}

#[test]
fn a_worker_says_that_it_is_the_only_one_covered() {
    let (mut console, port) = serve(reporting(), &["--workers", "2", "--preload"]);
    let request = Pending::get(port, "/reports/2024/totals");
    console.prompt();
    let coverage = "A breakpoint set now misses other workers' requests";
    assert_contains!(
        console.message_for("qq why so slow?"),
        "is Puma worker ",
        coverage,
        "2 times from"
    );
    let result =
        console.call("run_debug_command", json!({"command": "break app/models/order.rb:13"}));
    assert_contains!(result, coverage);
    console.terminal.type_line("continue");
    assert_eq!(request.body(), "[4200,3900]");
}

/// The server's terminal is kept for its output, and to end it.
#[test]
fn a_server_without_a_terminal_waits_for_attach() {
    let scenario = with_socket_folder(reporting());
    let mut command = scenario.project.command("sh");
    command.args(["-c", r#""$0" exec bundle exec puma </dev/null 2>&1 | cat"#, GIRB]);
    let mut server = Terminal::spawn(&command);
    let request = Pending::get(port_of(&mut server), "/reports/2024/totals");
    server.expect("has no terminal. Run: girb attach");
    wait_until("it listens", || server.screen().contains("Debugger can attach"));
    let mut console = scenario.open(&["attach"]);
    assert_contains!(
        console.message_for("qq why so slow?"),
        "ReportsController#totals",
        "2 times from"
    );
    console.terminal.type_line("quit");
    assert_eq!(request.body(), "[4200,3900]");
}

#[test]
fn the_guard_holds_in_an_attached_server_that_has_no_girb() {
    let scenario = with_socket_folder(reporting());
    let mut command = scenario.project.command("bundle");
    let mut server =
        Terminal::spawn(command.args(["exec", "ruby", "-rdebug/open_nonstop", "-S", "puma"]));
    let port = port_of(&mut server);
    let request = Pending::get(port, "/visit");
    server.expect("wait for debugger connection");
    let mut console = scenario.open(&["attach"]);
    assert_contains!(console.message_for("qq where are we?"), "GET /visit", "Not recorded");
    let code = "[Visitor.first.greeting, Customer.first.city, Order.count, $greetings]";
    assert_eq!(
        answering(&mut console, code, &["y"]).1["result"],
        r#"["Hello, Alice", "Lisbon+", 3, 1]"#
    );

    // Losing girb while code is held must leave the request's transaction as it was.
    console.script([evaluate(code)]);
    console.terminal.type_line("qq go");
    console.terminal.expect("[y/N/a/r]");
    drop(console.terminal);
    assert_eq!(request.body(), r#"[2,"Lisbon+",1]"#);
}

#[test]
fn a_breakpoint_in_a_job_shows_its_arguments() {
    let job = "class TotalJob < ActiveJob::Base\n  def perform(order)\n    debugger\n    order\n  end\nend\n";
    let scenario = application().with_file("app/jobs/total_job.rb", job);
    let mut console =
        scenario.open(&["exec", "bin/rails", "runner", "TotalJob.perform_later(Order.first)"]);
    assert_contains!(
        console.message_for("qq what is this?"),
        "## Job\nTotalJob, queue default, attempt 1\narguments: [#<Order id: 1",
        "## SQL so far"
    );
}
