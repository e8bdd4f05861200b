//! `girb mcp --http`, and the independent clients over both transports.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Child, Stdio};

use girb_testkit::dev_cache;
use serde_json::{Value, json};

use super::repl::run;
use super::{CART, scenario};
use crate::support::{GIRB, Scenario, assert_contains, assert_lacks};

const OFFICIAL_CLIENT: &str = include_str!("../../fixtures/mcp/official_client.py");

struct HttpServer {
    child: Child,
    address: String,
    token: String,
}

impl HttpServer {
    fn start(scenario: &Scenario) -> HttpServer {
        let mut child =
            scenario.girb(&["mcp", "--http", "0"]).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        let mut last_word =
            || lines.next().unwrap().unwrap().rsplit(' ').next().unwrap().to_owned();
        let (url, token) = (last_word(), last_word());
        let address = url.strip_prefix("http://").unwrap().strip_suffix("/mcp").unwrap().to_owned();
        HttpServer { child, address, token }
    }

    /// The whole response to a POST that has just these headers besides those that MCP demands.
    fn post(&self, headers: &str, body: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let fixed = "Connection: close\r\nContent-Type: application/json\r\n\
            Accept: application/json, text/event-stream";
        let length = body.len();
        let request = format!(
            "POST /mcp HTTP/1.1\r\n{headers}\r\n{fixed}\r\nContent-Length: {length}\r\n\r\n{body}"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut response = String::new();
        stream.read_to_string(&mut response).unwrap();
        response
    }

    /// The conformance suite cannot send a token, so this adds it and passes all else on unchanged.
    /// `reported` is made once a call has reported progress as often as the suite demands.
    fn relay(&self, reported: PathBuf) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap());
        let address = self.address.clone();
        let added = format!("Authorization: Bearer {}\r\nConnection: close\r\n", self.token);
        std::thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (server, added) = (TcpStream::connect(&address).unwrap(), added.clone());
                let reported = reported.clone();
                std::thread::spawn(move || pass_on(&client, &server, &added, &reported));
            }
        });
        url
    }
}

fn pass_on(
    mut client: &TcpStream,
    mut server: &TcpStream,
    headers: &str,
    reported: &Path,
) -> io::Result<()> {
    let (mut request, mut first_line) = (BufReader::new(client), String::new());
    request.read_line(&mut first_line)?;
    server.write_all(format!("{first_line}{headers}").as_bytes())?;
    std::thread::scope(|scope| {
        scope.spawn(move || io::copy(&mut request, &mut server));
        let (mut buffer, mut response) = ([0; 8192], String::new());
        while let Ok(length @ 1..) = server.read(&mut buffer) {
            client.write_all(&buffer[..length])?;
            response += &String::from_utf8_lossy(&buffer[..length]);
            if response.matches("notifications/progress").count() >= 3 {
                std::fs::write(reported, "")?;
            }
        }
        client.shutdown(Shutdown::Both)
    })
}

impl Drop for HttpServer {
    fn drop(&mut self) {
        let _ = self.child.kill().and(self.child.wait());
    }
}

fn installed(program: &str) -> PathBuf {
    let path = dev_cache().join("mcp/bin").join(program);
    assert!(path.exists(), "{} is missing: run bin/test, which installs it", path.display());
    path
}

#[test]
fn http_needs_the_token_and_a_local_host_and_origin() {
    let scenario = scenario();
    let server = HttpServer::start(&scenario);
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}});
    let hello = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});
    let token = format!("Authorization: Bearer {}", server.token);
    for (headers, status) in [
        ("Host: localhost".to_owned(), 401),
        (format!("Host: localhost\r\n{token}0"), 401),
        (format!("Host: girb.example\r\n{token}"), 403),
        (format!("Host: localhost\r\nOrigin: http://girb.example\r\n{token}"), 403),
        (format!("Host: localhost\r\nOrigin: http://localhost:6274\r\n{token}"), 200),
    ] {
        assert_contains!(server.post(&headers, &hello.to_string()), format!("HTTP/1.1 {status}"));
    }
    let headers = format!("Host: {}\r\n{token}", server.address);
    assert_contains!(server.post(&headers, "{\"jsonrpc\":"), "HTTP/1.1 4");
    assert_contains!(server.post(&headers, &hello.to_string()), "\"name\":\"girb\"");
}

#[test]
fn a_token_of_the_users_own_is_used_and_not_printed() {
    let scenario = scenario().with_env("GIRB_MCP_TOKEN", "chosen-by-the-user");
    let server = HttpServer::start(&scenario);
    assert_eq!(server.token, "$GIRB_MCP_TOKEN");
    let headers = "Host: localhost\r\nAuthorization: Bearer chosen-by-the-user";
    assert_lacks!(server.post(headers, "{}"), "HTTP/1.1 401");
}

fn debug_with_the_official_client(scenario: Scenario, arguments: &[&str]) {
    let scenario = scenario.with_file("cart.rb", CART).with_file("../client.py", OFFICIAL_CLIENT);
    let mut python = scenario.project.command(installed("python"));
    let output = python.arg("../client.py").args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let runs: [Value; 2] = serde_json::from_slice(&output.stdout).unwrap();
    for results in runs {
        assert_eq!(results["launch"]["stopped"]["at"], "cart.rb:10");
        assert_eq!(results["evaluate_code"]["result"], "3");
        assert_contains!(results["track"]["samples"][2], "Tea", "price = nil");
        assert_contains!(results["run_debug_command"]["stopped"]["exception"], "TypeError");
        assert_eq!(results["why"]["failures"][0]["origin"]["line"], 6, "{}", results["why"]);
        assert_eq!(results["inspect_object"]["is_error"], true);
        assert_eq!(results["new_tool"], true);
    }
}

#[test]
fn the_official_client_debugs_a_program_over_stdio() {
    debug_with_the_official_client(scenario().without_model(), &[GIRB]);
}

#[test]
fn the_official_client_debugs_a_program_over_http() {
    let scenario = scenario().without_model();
    let server = HttpServer::start(&scenario);
    let url = format!("http://{}/mcp", server.address);
    debug_with_the_official_client(scenario, &[&url, &server.token]);
}

/// The other scenarios need prompts, resources, logging, sampling, elicitation, media results,
/// or a server that hangs up in mid-call.
#[test]
fn the_conformance_suite_passes() {
    let girbrc = r##"
        tool = lambda do |name, schema = {}, &body|
          Girb::Tools.register(Class.new(Girb::Tools::Base) do
            define_singleton_method(:tool_name) { name }
            define_singleton_method(:description) { "For the conformance suite" }
            define_singleton_method(:parameters) { schema }
            define_method(:execute) { |_binding| body.call }
          end)
        end
        tool.call("test_simple_text") { "text" }
        tool.call("test_error_handling") { raise "it fails" }
        tool.call("test_tool_with_progress") { sleep 0.02 until File.exist?("reported") }
        tool.call("json_schema_2020_12_tool", {
          "$schema": "https://json-schema.org/draft/2020-12/schema", type: "object",
          "$defs": { address: { type: "object" } }, additionalProperties: false,
          properties: { name: { type: "string" }, address: { "$ref": "#/$defs/address" } }
        })
    "##;
    let scenario = scenario().with_file(".girbrc", girbrc);
    let server = HttpServer::start(&scenario);
    let url = server.relay(scenario.project.root().join("reported"));
    let mut node = scenario.project.command(installed("node"));
    node.arg(installed("conformance")).args(["server", "--url", &url, "--suite", "all"]);
    let report = String::from_utf8(node.output().unwrap().stdout).unwrap();
    for name in [
        "server-initialize",
        "ping",
        "tools-list",
        "tools-call-simple-text",
        "tools-call-error",
        "tools-call-with-progress",
        "json-schema-2020-12",
        "server-sse-multiple-streams",
        "dns-rebinding-protection",
    ] {
        assert_contains!(report, format!("✓ {name}: "));
        assert_lacks!(report, format!("✓ {name}: 0 passed"));
    }
}

#[test]
fn a_server_of_the_users_is_reached_over_http() {
    let docs = scenario().with_file("a.md", "docs");
    let server = HttpServer::start(&docs);
    let entry = |token: &str| {
        format!(
            "{{ url: 'http://{}/mcp', headers: {{ Authorization: 'Bearer {token}' }} }}",
            server.address
        )
    };
    let servers = format!("{{ docs: {}, locked: {} }}", entry(&server.token), entry("wrong"));
    let scenario = scenario()
        .with_file(".girbrc", &format!("Girb.configure {{ _1.mcp_servers = {servers} }}"));
    let mut client = scenario.mcp(&[]);
    let mut read =
        |name: &str| run(&mut client, &format!("mcp__{name}__read_file({{path: 'a.md'}})"));
    assert_contains!(read("docs")["result"], "1| docs");
    assert_contains!(read("locked")["error"], "MCP server locked: it did not start");
}
