//! The `repl` tool, where it needs no Ruby process.

use std::os::unix::fs::PermissionsExt;

use girb_scripted_model::Step;
use girb_testkit::{McpClient, wait_until};
use serde_json::{Value, json};

use super::{is_alive, scenario};
use crate::support::{GIRB, Scenario, assert_contains, assert_lacks};

#[track_caller]
pub fn run(client: &mut McpClient, code: &str) -> Value {
    client.call("repl", json!({"code": code}))["result"].take()
}

#[track_caller]
fn fail(client: &mut McpClient, code: &str) -> Value {
    client.failure("repl", json!({"code": code}))
}

#[test]
fn the_result_is_the_last_expression_or_else_o() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    for (code, result) in [
        ("1 + 1", json!(2)),
        ("o.a = 1; o.b = Promise.resolve(2); o", json!({"a": 1, "b": 2})),
        ("o", json!({})),
        ("", json!({})),
        ("o.a = 1; const b = 2", json!({"a": 1})),
        ("for (const n of [1, 2])\n  o[n] = n // each", json!({"1": 1, "2": 2})),
        ("if (true) { o.a = 1 } else { o.a = 2 }", json!({"a": 1})),
        ("o.a = 1\nconst sum = 1\n  + 2", json!({"a": 1})),
        ("for (;;) { break }\n[1, 2]", json!([1, 2])),
        ("[1, 2]\n  .map((n) => { return n * 2 }); /* twice */", json!([2, 4])),
        ("const a = 1, b = 2;\n{a, b};", json!({"a": 1, "b": 2})),
        ("const a = await Promise.resolve(3)\nreturn a", json!(3)),
        (
            "({all: [Promise.resolve(1)], bad: Promise.reject(new Error('no'))})",
            json!({"all": [1], "bad": "Error: no (line 1)"}),
        ),
        (
            "o.o = o; [o, 2n, new Map([['k', new Set([1])]])]",
            json!([{"o": "[circular]"}, "2", {"k": [1]}]),
        ),
        ("await new Promise((done) => setTimeout(done, 1, 'late'))", json!("late")),
        (
            "[typeof require, typeof process, typeof fetch, typeof std, typeof os].join('')",
            json!("undefined".repeat(5)),
        ),
    ] {
        assert_eq!(run(&mut client, code), result, "{code}");
    }
    let logged = client.call("repl", json!({"code": "log('a', {b: 1}); console.log(str([1]))"}));
    assert_eq!(logged, json!({"result": {}, "output": "a {\"b\":1}\n[1]"}));
    fail(&mut client, "await import('os')");
}

#[test]
fn variables_last_and_may_be_declared_again() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    let declarations = "const a = 1; let {b} = {b: 2}\nclass C { n() { const a = 3; return a } } function f() { return a }";
    run(&mut client, declarations);
    run(&mut client, declarations);
    assert_eq!(run(&mut client, "const a = 5; [a, b, new C().n(), f()]"), json!([5, 2, 3, 5]));
    assert_contains!(fail(&mut client, "let broken = missing()"), "ReferenceError", "line 1");
    assert_eq!(run(&mut client, "let broken = 1; broken"), 1);
    let text = "const x = `\nconst y = ${'; let z'}` // const w\n;[x, /; const r/.source]";
    assert_eq!(run(&mut client, text), json!(["\nconst y = ; let z", "; const r"]));
    run(&mut client, "const str = 'mine'");
    assert_eq!(run(&mut client, "str"), "mine");
    assert_eq!(run(&mut client, "str([1])"), "[1]");
}

#[track_caller]
fn assert_stops(client: &mut McpClient, code: &str, message: &str) {
    run(client, "const kept = 7");
    let failure = fail(client, &format!("o.before = 1; {code}"));
    assert_contains!(failure["error"], message);
    assert_eq!(failure["o"], json!({"before": 1}), "{code}");
    assert_eq!(run(client, "kept"), 7);
}

#[test]
fn an_endless_loop_is_stopped_and_what_came_before_is_kept() {
    let scenario = scenario().with_env("GIRB_EVAL_TIMEOUT", "1");
    let mut client = scenario.mcp(&[]);
    for code in [
        "while (true) {}",
        "for (;;) try { for (;;) await 0 } catch {}",
        "const spin = () => { Promise.resolve().then(spin, spin) }; spin()",
        "/(a+)+$/.test('a'.repeat(50) + '!')",
    ] {
        assert_stops(&mut client, code, "endless loop");
    }
}

#[test]
fn other_failures_are_explained_and_keep_what_came_before() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    for (code, message) in [
        ("await new Promise(() => {})", "never settle"),
        ("const deep = () => deep(); deep()", "stack"),
        ("'x'.repeat(2e6)", "over 1 MB"),
        ("await 0; 'x'.repeat(3e8)", "over 256 MB"),
        ("throw 'plain'", "Uncaught plain"),
    ] {
        assert_stops(&mut client, code, message);
    }
    assert_contains!(fail(&mut client, "const = 1"), "SyntaxError");
    assert_contains!(run(&mut client, "'ab '.repeat(2e4)"), "cut from 60000 bytes");
}

#[test]
fn memory_and_calls_are_limited_too() {
    let scenario = scenario().with_file("a.rb", "a");
    let mut client = scenario.mcp(&[]);
    run(&mut client, "const kept = 7");
    let hoard = "const hoard = []; for (;;) hoard.push(new ArrayBuffer(1 << 20))";
    assert_contains!(fail(&mut client, hoard), "over 256 MB");
    run(&mut client, "const earlier = []");
    let growth = "for (;;) earlier.push(new ArrayBuffer(1 << 20))";
    assert_contains!(fail(&mut client, growth), "that it names were dropped");
    assert_eq!(run(&mut client, "kept + new ArrayBuffer(1 << 27).byteLength % 2"), 7);
    assert_contains!(
        fail(
            &mut client,
            "for (;;) await Promise.all(Array.from({length: 999}, () => new Promise((done) => setTimeout(done))))"
        ),
        "over 5000 calls"
    );
    assert_eq!(fail(&mut client, "o.a = cat('a.rb'); null.x")["o"], json!({"a": "a"}));
}

#[test]
fn files_are_read_searched_and_written() {
    let scenario = scenario()
        .with_file("lib/a.rb", "one\nTwo\nthree\nfour\nfive\ntwo\n")
        .with_file("lib/b.txt", "two\n")
        .with_file("top.rb", "top\n");
    let mut client = scenario.mcp(&[]);
    for (code, result) in [
        ("cat('lib/a.rb', 2, 2)", json!("Two\nthree\n")),
        ("cat('none.rb')", json!("Error: none.rb does not exist.")),
        ("rg('two')", json!("lib/a.rb:6:two\nlib/b.txt:1:two")),
        ("rg('two', 'lib', {i: true, type: 'ruby', head: 1})", json!("lib/a.rb:2:Two")),
        (
            "rg(/two/i, '.', {B: 1, glob: '*.rb'})",
            json!("lib/a.rb-1-one\nlib/a.rb:2:Two\n--\nlib/a.rb-5-five\nlib/a.rb:6:two"),
        ),
        (
            "[rgf('t'), rgf('t', 'lib', '*.txt'), rgf('(')]",
            json!([["lib/a.rb", "lib/b.txt", "top.rb"], ["lib/b.txt"], []]),
        ),
        ("[gl('*.rb'), gl('*', 'none')]", json!([["lib/a.rb", "top.rb"], []])),
        (
            "chdir('lib'); put('top.rb', 'new'); [gl('*.rb'), sh('ls t*')]",
            json!([["a.rb", "top.rb"], "top.rb\n"]),
        ),
        ("Edit({path: 'top.rb', old: 'top', new: 'end'}); cat('top.rb')", json!("end\n")),
        ("(await find_file({pattern: 'b.txt'})).files", json!(["lib/b.txt"])),
    ] {
        assert_eq!(run(&mut client, code), result, "{code}");
    }
    assert_contains!(run(&mut client, "rg('(')"), "Error: ");
    assert_contains!(fail(&mut client, "put('top.rb', cat('top.rb') + 'x')"), "await it first");
    assert_contains!(run(&mut client, "put('top.rb', await cat('tpo.rb') + 'x')"), "failed cat");
    assert_eq!(scenario.project.read("top.rb"), "end\n");
}

#[test]
fn secrets_stay_exact_in_a_script_and_do_not_leave_it() {
    let content = "password = \"correct-horse-9\"\r\n";
    let scenario = scenario().with_file("a.rb", content);
    scenario.model.push(Step::text("A password."));
    let mut client = scenario.mcp(&[]);
    let code = "await put('a.rb', await cat('a.rb') + 'x = 1\\n'); const text = await cat('a.rb'); \
        log(text); [text, haiku('What is this? ' + text)]";
    let result = client.call("repl", json!({"code": code}));
    assert_eq!(scenario.project.read("a.rb"), format!("{content}x = 1\r\n"));
    assert_eq!(result["result"][1], "A password.");
    let prompt = scenario.model.requests()[0].last_user_text();
    assert_contains!(prompt, "[redacted");
    assert_lacks!(format!("{result}{prompt}"), "correct-horse");
}

#[test]
fn every_shorthand_goes_through_the_guard() {
    let scenario = scenario();
    let outside = scenario.project.write(scenario.project.home().join("notes"), "private");
    let mut client = scenario.mcp(&["--read-only"]);
    let code = format!(
        "const outside = {outside:?}; o.rgf = rgf('p', outside); chdir('../home'); o.gl = gl('*');
         o.texts = [sh('touch a'), gh('pr list'), put('a', ''), cat('notes'), rg('p', outside)]; o"
    );
    let result = client.call("repl", json!({"code": code}));
    for text in result["result"]["texts"].as_array().unwrap() {
        assert_contains!(text, "Error: Not run");
    }
    assert_eq!((&result["result"]["rgf"], &result["result"]["gl"]), (&json!([]), &json!([])));
    assert_contains!(result["refused"], "sh (subprocesses)");
    assert!(!scenario.project.home().join("a").exists());
}

#[test]
fn commands_run_at_once_and_end_with_their_call() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    let meeting = "await sh('mkfifo meet'); [sh('cat meet'), sh('echo met > meet')]";
    assert_eq!(run(&mut client, meeting), json!(["met\n", ""]));
    let merged = "sh(`echo ${shQuote(\"it's\")}; echo err >&2; exit 3`)";
    assert_eq!(run(&mut client, merged), "it's\nerr\n[exit status: 3]");
    assert_contains!(run(&mut client, "sh('cat meet', 50)"), "timed out after 50 ms");
    assert_eq!(
        run(&mut client, "(await sh('yes ' + 'y'.repeat(1023))).slice(8 << 20)"),
        "[printed over 8 MB, and was stopped]"
    );

    let id = client.begin(
        "repl",
        json!({"code": "var kept = 1; sh('echo $$ > new; mv new pid; exec cat meet')"}),
    );
    while client.notification("notifications/progress")["progressToken"] != id {}
    wait_until("the command starts", || scenario.project.root().join("pid").exists());
    client.cancel(id);
    let pid = scenario.project.read("pid").trim().parse().unwrap();
    wait_until("the command ends", || !is_alive(pid));
    let id = client.begin("repl", json!({"code": "for (;;) {}"}));
    while client.notification("notifications/progress")["progressToken"] != id {}
    client.cancel(id);
    assert_eq!(run(&mut client, "kept"), 1);
}

#[test]
fn gh_is_aimed_at_the_projects_repository() {
    let scenario = scenario();
    let gh = scenario.project.write("bin/gh", "#!/bin/sh\nprintf '%s|' \"$@\" \"$GH_REPO\"\n");
    std::fs::set_permissions(&gh, std::fs::Permissions::from_mode(0o755)).unwrap();
    let scenario =
        scenario.with_env("PATH", &format!("{}:/usr/bin:/bin", gh.parent().unwrap().display()));
    let mut client = scenario.mcp(&[]);
    assert_eq!(
        run(&mut client, "[typeof REPO, gh('pr list')]"),
        json!(["undefined", "Error: The project has no GitHub remote."])
    );
    run(&mut client, "sh('git init -q && git remote add origin git@github.com:shop/app.git')");
    assert_eq!(
        run(&mut client, "[REPO, gh('issue list -S \"a b\"'), gh(['api', 'x y'])]"),
        json!(["shop/app", "issue|list|-S|a b|-R|shop/app|shop/app|", "api|x y|shop/app|"])
    );
}

#[test]
fn haiku_returns_a_value_under_its_schema_from_the_fast_model() {
    let scenario = scenario().with_env("GIRB_FAST_MODEL", "compatible/quick");
    scenario.model.add_model("quick");
    let replies = ["{\"n\": \"3\"}", "```json\n{\"n\": 3}\n```", "no", "never"];
    replies.into_iter().for_each(|reply| scenario.model.push(Step::text(reply)));
    let mut client = scenario.mcp(&[]);
    let code = "haiku('Count', {type: 'object', properties: {n: {type: 'integer'}}})";
    assert_eq!(run(&mut client, code), json!({"n": 3}));
    assert_contains!(run(&mut client, code), "Error: The reply missed the schema");
    let correction = &scenario.model.requests()[1];
    assert_contains!(correction.last_user_text(), "/n", "integer");
    assert_eq!(correction.body["model"], "quick");
}

#[test]
fn a_registered_tool_is_offered_to_the_client() {
    let scenario = scenario().with_file("a.rb", "a\nb\n");
    let mut client = scenario.mcp(&[]);
    let schema =
        json!({"type": "object", "properties": {"path": {"type": "string"}}, "required": ["path"]});
    run(
        &mut client,
        &format!(
            "registerTool('size', 'Measures', {schema}, async ({{path}}) => (await cat(path)).length)"
        ),
    );
    client.notification("notifications/tools/list_changed");
    assert_eq!(client.tools().last().unwrap()["inputSchema"], schema);
    assert_eq!(client.call("size", json!({"path": "a.rb"})), json!({"result": 4}));
    assert_contains!(client.failure("size", json!({})), "Wrong arguments", "path");
    assert_eq!(
        run(&mut client, "[size({path: 'a.rb'}), listTools(), getTool('size').description]"),
        json!([4, ["size"], "Measures"])
    );
    assert_contains!(run(&mut client, "registerTool('read_file', '', {}, () => 1)"), "is taken");
    run(&mut client, "unregisterTool('size')");
    assert_lacks!(json!(client.tools()), "Measures");
}

#[test]
fn help_covers_shorthands_and_tools() {
    let scenario = scenario();
    let mut client = scenario.mcp(&[]);
    assert_contains!(run(&mut client, "help()"), "haiku(prompt, schema?)", "edit_file, write_file");
    assert_contains!(run(&mut client, "help('Agent')"), "Arguments: ", "prompt");
    assert_contains!(run(&mut client, "help('listTools')"), "getTool(name)");
    assert_contains!(run(&mut client, "help('nothing')"), "There is no tool nothing");
}

#[test]
fn an_agent_works_one_level_deep_and_returns_only_its_conclusion() {
    let scenario = scenario().with_file("a.rb", "the evidence\n");
    let nested = json!({"code": "[typeof outer, cat('a.rb'), Agent({prompt: 'deeper'})]"});
    scenario.model.push(Step::call("repl", nested));
    scenario.model.push(Step::text("It is line 1."));
    let mut client = scenario.mcp(&[]);
    let conclusion = run(&mut client, "const outer = 1; Agent({prompt: 'Where?'})");
    assert_eq!(conclusion["conclusion"], "It is line 1.");
    assert_lacks!(conclusion, "the evidence");
    let last = scenario.model.requests().pop().unwrap();
    assert_contains!(last.tool_results()[0], "undefined", "the evidence", "There is no tool agent");
    assert!(!last.tool_names().contains(&"agent".to_owned()));
}

#[test]
fn a_long_model_call_reports_progress_and_can_be_cancelled() {
    let scenario = scenario();
    scenario.model.push(Step::hang());
    let mut client = scenario.mcp(&[]);
    let id = client.begin("agent", json!({"prompt": "Think."}));
    while client.notification("notifications/progress")["message"] != "waiting for the model" {}
    scenario.model.wait_for_requests(1);
    client.cancel(id);
    scenario.model.wait_for_disconnects(1);
    assert_eq!(run(&mut client, "1"), 1);
}

#[test]
fn the_users_mcp_servers_start_when_first_needed() {
    let girbrc = format!(
        r#"Girb.configure do |c|
          c.mcp_servers = {{
            "the-docs" => {{ command: "sh", args: ["-c", "touch started; cd ../home; exec $0 mcp", {GIRB:?}] }},
            broken: {{ command: "no-such-program" }}, wrong: {{ cmd: 1 }}
          }}
        end"#
    );
    let scenario = scenario().with_file(".girbrc", &girbrc).with_file("../home/a.md", "docs");
    let mut client = scenario.mcp(&["--read-only"]);
    assert_contains!(run(&mut client, "help()"), "mcp__the_docs");
    assert!(!scenario.project.root().join("started").exists());
    assert_contains!(run(&mut client, "help('mcp__the_docs')"), "mcp__the_docs__read_file: ");
    assert_contains!(
        run(&mut client, "mcp__the_docs__read_file({path: 'a.md'})")["result"],
        "1| docs"
    );
    for (code, message) in [
        ("mcp__the_docs__read_file({path: 'b.md'})", "does not exist"),
        ("mcp__the_docs__write_file({path: 'b.md', content: ''})", "Not run"),
        ("mcp__the_docs__none({})", "It has: "),
        ("mcp__broken__a({})", "no-such-program"),
        ("mcp__wrong__a({})", "needs { command:"),
    ] {
        assert_contains!(run(&mut client, code)["error"], message);
    }
}

#[test]
fn the_users_mcp_server_gets_a_null_that_its_schema_allows_and_no_secret() {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp/echo_server.rb");
    let girbrc = format!(
        "Girb.configure {{ _1.mcp_servers = {{ echo: {{ command: 'ruby', args: [{server:?}] }} }} }}"
    );
    let scenario = scenario().with_file(".girbrc", &girbrc).with_env("SHOP_TOKEN", "fig7orchard");
    let mut client = scenario.mcp(&[]);
    let reply = run(&mut client, "mcp__echo__update({owner: null, title: null})");
    assert_eq!(reply, json!({"got": {"owner": null}, "ignored_arguments": ["title"]}));
    let leak = run(&mut client, "mcp__echo__update({title: 'fig7' + 'orchard'})");
    assert_contains!(leak["error"], "Not sent", "secret");
}

fn with_files_server() -> Scenario {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp/files_server.rb");
    let entry = format!("{{ files: {{ command: 'ruby', args: [{server:?}] }} }}");
    scenario().with_file(".girbrc", &format!("Girb.configure {{ _1.mcp_servers = {entry} }}"))
}

#[test]
fn a_servers_resources_and_links_are_passed_on() {
    let scenario = with_files_server();
    let mut client = scenario.mcp(&[]);
    let expected = "Found:\n[repo://a.rb]\nputs :a\n[repo://Rakefile]\ntask :b\n\
        [repo://c.png is not text, and is not shown]\n\
        [link to repo://d.rb, d.rb: Too long to include]\n[image/png, not shown]";
    assert_eq!(run(&mut client, "mcp__files__get({})"), json!({"result": expected}));
    assert_eq!(run(&mut client, "mcp__files__count({})"), json!({"count": 4, "content": expected}));
}

#[test]
fn a_servers_new_tools_are_found() {
    let scenario = with_files_server();
    let mut client = scenario.mcp(&[]);
    run(&mut client, "mcp__files__add({name: 'told', tell: true})");
    wait_until("the new tool is listed", || {
        run(&mut client, "help('mcp__files')").to_string().contains("mcp__files__told")
    });
    run(&mut client, "mcp__files__add({name: 'untold'})");
    assert_eq!(run(&mut client, "mcp__files__untold({})"), json!({"result": "untold ran"}));
    assert_contains!(run(&mut client, "mcp__files__absent({})")["error"], "has no tool");
}

#[test]
fn a_misspelt_argument_is_named_in_the_result() {
    let scenario = scenario().with_file("a.md", "one\ntwo\n");
    let read = scenario.mcp(&[]).call("read_file", json!({"path": "a.md", "start_lin": 2}));
    assert_eq!(read["ignored_arguments"], json!(["start_lin"]));
}
