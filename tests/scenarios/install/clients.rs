//! `girb setup`, and the hook that it installs.

use std::io::Write;
use std::process::{Output, Stdio};

use girb_testkit::{McpClient, Ruby};
use serde_json::{Value, json};

use crate::support::{GIRB, Scenario, assert_contains, assert_lacks, printed};

fn project() -> Scenario {
    Scenario::new(Ruby::newest()).with_file("Gemfile", "")
}

fn set_up(scenario: &Scenario, client: &str) -> String {
    printed(&mut scenario.girb(&["setup", client]))
}

#[test]
fn each_client_gets_its_files_once() {
    let mut shown = String::new();
    for client in ["claude", "codex", "cursor", "vscode", "neovim", "agents"] {
        let scenario = project();
        let preview = printed(&mut scenario.girb(&["setup", client, "--dry-run"]));
        let made = set_up(&scenario, client);
        assert_eq!(
            preview.trim_end().rsplit_once('\n').unwrap().0,
            made.trim_end().rsplit_once('\n').unwrap().0
        );
        assert_eq!(set_up(&scenario, client), "girb is set up already, and nothing was changed.\n");
        shown += &format!("$ girb setup {client}\n{made}\n");
    }
    insta::assert_snapshot!(shown);
}

#[test]
fn the_registered_command_serves_the_project_from_any_of_its_folders() {
    let scenario = project().with_file("lib/a.rb", "");
    printed(scenario.girb(&["setup", "claude"]).current_dir(scenario.project.root().join("lib")));
    let servers: Value = scenario.project.read(".mcp.json").parse().unwrap();
    let server = &servers["mcpServers"]["girb"];
    assert!(GIRB.ends_with(server["command"].as_str().unwrap()));
    let arguments: Vec<_> =
        server["args"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
    assert_contains!(json!(McpClient::start(scenario.girb(&arguments)).tools()), "verify_fix");
}

#[test]
fn what_the_user_wrote_stays_as_it_was_saved() {
    let mcp = "\u{feff}{\r\n\t// ours\r\n\t\"servers\": {\r\n\t\t\"db\": {\"env\": {\"API_TOKEN\": \"fig7orchard\"}},\r\n\t},\r\n}\r\n";
    let toml = "# mine\nmodel = 'x'\n\n[mcp_servers.db]\ncommand = 'db' # why\n";
    let own = r#"{"mcpServers": {"girb": {"command": "bin/girb"}}}"#;
    let scenario = project()
        .with_file(".vscode/mcp.json", mcp)
        .with_file(".codex/config.toml", toml)
        .with_file("AGENTS.md", "# Rules\nBe kind.")
        .with_file(".cursor/mcp.json", own);
    assert_lacks!(set_up(&scenario, "vscode"), "fig7orchard");
    ["codex", "cursor"].iter().for_each(|client| drop(set_up(&scenario, client)));
    let after = scenario.project.read(".vscode/mcp.json");
    assert!(after.starts_with(mcp.strip_suffix("\t},\r\n}\r\n").unwrap()), "{after:?}");
    assert_contains!(after, "\t\t\"girb\": {\r\n");
    assert!(
        scenario
            .project
            .read(".codex/config.toml")
            .starts_with(&format!("{toml}\n[mcp_servers.girb]\n"))
    );
    assert!(scenario.project.read("AGENTS.md").starts_with("# Rules\nBe kind.\n\n<!-- girb"));
    assert_eq!(scenario.project.read(".cursor/mcp.json"), own);
}

#[test]
fn a_file_that_is_broken_or_outside_the_project_stops_every_change() {
    let linked = project();
    std::os::unix::fs::symlink(linked.project.home(), linked.project.root().join(".claude"))
        .unwrap();
    let cases = [
        (project().with_file(".claude/settings.json", r#"{"hooks": "#), "not valid JSON"),
        (project().with_file(".claude/settings.json", r#"{"hooks": []}"#), "not an object"),
        (linked, "out of the project"),
    ];
    for (scenario, reason) in cases {
        let Output { status, stderr, .. } = scenario.girb(&["setup", "claude"]).output().unwrap();
        assert_contains!(String::from_utf8(stderr).unwrap(), ".claude/", reason);
        assert_eq!(
            (status.code(), scenario.project.root().join(".mcp.json").exists()),
            (Some(2), false)
        );
    }
}

#[test]
fn the_hook_speaks_only_after_a_ruby_command() {
    let scenario = project();
    let said_after = |command: &str| {
        let mut hook =
            scenario.girb(&["hook"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let event =
            json!({"hook_event_name": "PostToolUseFailure", "tool_input": {"command": command}});
        hook.stdin.take().unwrap().write_all(event.to_string().as_bytes()).unwrap();
        String::from_utf8(hook.wait_with_output().unwrap().stdout).unwrap()
    };
    insta::assert_snapshot!(said_after("cd api && TZ=UTC timeout 60 bundle exec rspec | tail"));
    assert_ne!(said_after("bin/rails test"), "");
    for other in ["grep -r rspec .", "girb why ruby app.rb", "npm test"] {
        assert_eq!(said_after(other), "", "{other}");
    }
}
