//! What the server does whatever the tool.

use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;

use serde_json::{Value, json};

use super::scenario;
use crate::support::{assert_contains, assert_lacks};

#[test]
fn schemas_and_instructions_stay_small_and_annotations_are_honest() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    let tools = client.tools();
    let bytes = json!(tools).to_string().len() + client.greeting["instructions"].to_string().len();
    assert!(bytes <= 14_000, "{bytes} bytes");
    assert_lacks!(json!(tools), "\"null\"");
    let annotations =
        |name: &str| &tools.iter().find(|it| it["name"] == name).unwrap()["annotations"];
    for name in ["read_file", "search_code", "listmodels"] {
        assert_eq!(annotations(name), &json!({"readOnlyHint": true}));
    }
    for name in ["evaluate_code", "inspect_object", "write_file"] {
        assert_eq!(annotations(name), &json!({"readOnlyHint": false, "destructiveHint": true}));
    }
}

#[test]
fn bad_input_is_explained_and_the_server_goes_on() {
    let scenario = scenario().with_file("a.rb", "puts 1\n");
    let mut client = scenario.mcp(&[]);
    for (line, id, code) in [
        ("{\"jsonrpc\": \"2.0\", \"id\": ", Value::Null, -32_700),
        (&"x".repeat(17 << 20), Value::Null, -32_700),
        ("[1, 2]", Value::Null, -32_600),
        (r#"{"id": "a", "method": "tools/list"}"#, json!("a"), -32_600),
        (r#"{"jsonrpc": "2.0", "id": "b", "method": "tools/dance"}"#, json!("b"), -32_601),
    ] {
        client.send_line(line);
        assert_eq!(client.response(id)["error"]["code"], code);
    }
    assert_contains!(client.request("tools/call", json!({"arguments": {}}))["error"], "name");
    assert_contains!(client.failure("read_files", json!({})), "There is no tool", "read_file,");
    assert_contains!(
        client.failure("read_file", json!({"path": 1})),
        "path: invalid type",
        "schema"
    );
    assert_eq!(client.call("read_file", json!({"path": "a.rb"}))["content"], "1| puts 1");
    assert!(client.close().success());
}

#[test]
fn read_only_refuses_what_the_console_would_ask_about() {
    let write = json!({"path": "a.rb", "content": "new\n"});
    for (flags, confirm) in [(&["--read-only"][..], "never"), (&[], "always")] {
        let scenario = scenario().with_file("a.rb", "old\n").with_env("GIRB_CONFIRM", confirm);
        let mut client = scenario.mcp(flags);
        assert_contains!(client.failure("write_file", write.clone()), "file writes", "read-only");
        assert_contains!(client.call("read_file", json!({"path": "a.rb"})), "old");
    }
    let scenario = scenario().with_file("a.rb", "old\n");
    assert_contains!(scenario.mcp(&[]).call("write_file", write), r"-old\n+new");
    assert_eq!(scenario.project.read("a.rb"), "new\n");
}

#[test]
fn secrets_are_redacted_and_their_marks_are_not_written_back() {
    let content = "password = \"correct-horse-9\"\nport = 1\n";
    let scenario = scenario().with_file("a.rb", content);
    let mut client = scenario.mcp(&[]);
    let shown = client.call("read_file", json!({"path": "a.rb"}))["content"].take();
    let edited = client.call("edit_file", json!({"path": "a.rb", "old": "= 1", "new": "= 2"}));
    assert_lacks!(format!("{shown}{edited}"), "correct-horse");
    let refusal = client.failure("write_file", json!({"path": "a.rb", "content": shown}));
    assert_contains!(refusal, "redaction mark");
    assert_eq!(scenario.project.read("a.rb"), content.replace("= 1", "= 2"));
}

#[test]
fn girbrc_is_honoured_and_cannot_corrupt_the_stream() {
    let girbrc = r#"
        puts "loading"; STDOUT.puts "noise"
        class Greet < Girb::Tools::Base
          def self.description = "Greets"
          def self.parameters = { type: "object", properties: { target: { type: "string" } } }
          def execute(_binding, target:) = { greeting: "hello #{target}" }
        end
        Girb::Tools.register(Greet)
        Girb.configure { |c| c.eval_timeout = File.exist?("mended") ? 5 : "soon" }
    "#;
    let scenario = scenario().with_file(".girbrc", girbrc);
    let mut client = scenario.mcp(&[]);
    assert_contains!(client.failure("greet", json!({})), "c.eval_timeout must be a number");
    scenario.project.write("mended", "");
    assert_contains!(json!(client.tools()), "Greets");
    assert_eq!(client.call("greet", json!({"target": "you"})), json!({"greeting": "hello you"}));
}

#[test]
fn models_are_listed_and_none_is_needed() {
    let with_model = scenario();
    with_model.model.add_model("second-model");
    assert_contains!(with_model.mcp(&[]).call("listmodels", json!({}))["models"], "second-model");
    let without_model = scenario().without_model();
    let listing = without_model.mcp(&[]).call("listmodels", json!({}));
    assert_eq!(listing["models"], json!([]));
    assert_contains!(listing["problems"], "No model is configured");
}

#[test]
fn a_secret_in_a_file_stays_hidden_apart_from_its_name() {
    let key = "3f9a1c0b7e5d42a8b6c4d2e0f1a3b5c7";
    let scenario = scenario()
        .with_file("config/master.key", key)
        .with_file("vendor/other.key", &key.replace('3', "9"))
        .with_file(".env", "DB_PASSWORD=hunter2xyz9q\n");
    for (tool, arguments) in [
        ("repl", json!({"code": "sh('cat config/master.key')"})),
        ("read_file", json!({"path": "vendor/other.key"})),
        ("search_code", json!({"pattern": "^9f9a"})),
        ("repl", json!({"code": "rg('^9f9a')"})),
        ("repl", json!({"code": "(await cat('.env')).trim().split('=')"})),
    ] {
        let result = scenario.mcp(&[]).call(tool, arguments);
        assert_contains!(result, "[redacted: ");
        assert_lacks!(result, "1c0b7e5d", "hunter2");
    }
    let mut client = scenario.mcp(&[]);
    let code =
        "registerTool('q', await cat('.env') + 'word '.repeat(9000), {type: 'object'}, () => 1)";
    client.call("repl", json!({"code": code}));
    let listed = client.tools().pop().unwrap().to_string();
    assert!(listed.contains("DB_PASSWORD=[redacted") && listed.len() < 3000, "{listed}");
}

#[test]
fn a_socket_or_a_file_serves_as_well_as_a_pipe() {
    let scenario = scenario();
    let client = json!({"name": "test", "version": "1"});
    let params = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let request = json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params});

    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let [input, output] = [theirs.try_clone().unwrap(), theirs].map(OwnedFd::from);
    let mut server = scenario.girb(&["mcp"]).stdin(input).stdout(output).spawn().unwrap();
    writeln!(ours, "{request}").unwrap();
    assert_contains!(BufReader::new(ours).lines().next().unwrap().unwrap(), "serverInfo");
    assert!(server.wait().unwrap().success());

    let input = File::open(scenario.project.write("requests", format!("{request}\n"))).unwrap();
    let output = File::create(scenario.project.root().join("replies")).unwrap();
    assert!(scenario.girb(&["mcp"]).stdin(input).stdout(output).status().unwrap().success());
    assert_contains!(scenario.project.read("replies"), "serverInfo");
}
