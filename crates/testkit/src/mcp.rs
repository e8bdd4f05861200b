//! A small MCP client over stdio. Any line of the server's that is not JSON-RPC fails the test.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::AsFd;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};

use nix::poll::{PollFd, PollFlags, poll};
use serde_json::{Value, json};

const PATIENCE_MS: u16 = 60_000;

pub struct McpClient {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
    last_id: u64,
    /// Responses that came before they were asked for, by their id as JSON.
    responses: HashMap<String, Value>,
    notifications: Vec<Value>,
    /// The result of `initialize`.
    pub greeting: Value,
}

impl McpClient {
    /// Runs the command, such as `girb mcp`, and goes through the handshake.
    pub fn start(mut command: Command) -> McpClient {
        let mut child =
            command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("it starts");
        let output = BufReader::new(child.stdout.take().expect("piped"));
        let mut client = McpClient {
            input: child.stdin.take(),
            child,
            output,
            last_id: 0,
            responses: HashMap::new(),
            notifications: Vec::new(),
            greeting: Value::Null,
        };
        let params = json!({
            "protocolVersion": "2025-11-25",
            "capabilities": {},
            "clientInfo": {"name": "girb-testkit", "version": "1"},
        });
        client.greeting = client.request("initialize", params)["result"].take();
        client.notify("notifications/initialized", json!({}));
        client
    }

    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub fn tools(&mut self) -> Vec<Value> {
        let response = self.request("tools/list", json!({}));
        response["result"]["tools"].as_array().unwrap_or_else(|| panic!("{response}")).clone()
    }

    /// The result of a call that must succeed.
    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        match self.try_call(tool, arguments) {
            Ok(result) => result,
            Err(error) => panic!("{tool} failed: {error}"),
        }
    }

    /// The result of a call that must fail.
    #[track_caller]
    pub fn failure(&mut self, tool: &str, arguments: Value) -> Value {
        self.try_call(tool, arguments).expect_err("the call fails")
    }

    /// The JSON in the result's text. It is `Err` when the result has `isError`.
    #[track_caller]
    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Result<Value, Value> {
        let id = self.begin(tool, arguments);
        self.result_of(id)
    }

    /// Starts a call, asking for progress under its id.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let meta = json!({"progressToken": self.last_id + 1});
        self.send_request(
            "tools/call",
            json!({"name": tool, "arguments": arguments, "_meta": meta}),
        )
    }

    #[track_caller]
    pub fn result_of(&mut self, id: u64) -> Result<Value, Value> {
        let response = self.response(json!(id));
        let text = response["result"]["content"][0]["text"].as_str();
        let content = serde_json::from_str(text.unwrap_or_else(|| panic!("{response}")));
        let content = content.expect("a result is JSON");
        if response["result"]["isError"] == true { Err(content) } else { Ok(content) }
    }

    pub fn cancel(&mut self, id: u64) {
        self.notify("notifications/cancelled", json!({"requestId": id}));
    }

    /// The whole response, with its `result` or `error`.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send_request(method, params);
        self.response(json!(id))
    }

    #[track_caller]
    pub fn response(&mut self, id: Value) -> Value {
        loop {
            if let Some(response) = self.responses.remove(&id.to_string()) {
                return response;
            }
            self.receive();
        }
    }

    /// The params of the oldest such notification that has not been taken yet.
    #[track_caller]
    pub fn notification(&mut self, method: &str) -> Value {
        loop {
            if let Some(index) = self.notifications.iter().position(|it| it["method"] == method) {
                return self.notifications.remove(index)["params"].take();
            }
            self.receive();
        }
    }

    pub fn send_line(&mut self, line: &str) {
        let input = self.input.as_mut().expect("it is open");
        input.write_all(format!("{line}\n").as_bytes()).expect("the server reads");
    }

    /// Closes the server's input, and waits for it to end.
    pub fn close(&mut self) -> ExitStatus {
        self.input.take();
        self.child.wait().expect("it ends")
    }

    fn send_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params});
        self.send_line(&request.to_string());
        id
    }

    fn notify(&mut self, method: &str, params: Value) {
        self.send_line(&json!({"jsonrpc": "2.0", "method": method, "params": params}).to_string());
    }

    #[track_caller]
    fn receive(&mut self) {
        if self.output.buffer().is_empty() {
            let watched = PollFd::new(self.output.get_ref().as_fd(), PollFlags::POLLIN);
            assert_eq!(poll(&mut [watched], PATIENCE_MS), Ok(1), "the server answers");
        }
        let mut line = String::new();
        assert!(self.output.read_line(&mut line).is_ok_and(|size| size > 0), "the server answers");
        let message: Value = serde_json::from_str(&line).unwrap_or_default();
        assert_eq!(message["jsonrpc"], "2.0", "the server wrote {line:?}");
        if message["method"].is_string() {
            self.notifications.push(message);
        } else {
            self.responses.insert(message["id"].to_string(), message);
        }
    }
}

impl Drop for McpClient {
    fn drop(&mut self) {
        self.close();
    }
}
