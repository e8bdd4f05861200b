//! What a `.girbrc` that failed half-way did not set may have been all that kept a secret at home.

use girb_scripted_model::Step;
use girb_testkit::Ruby;
use serde_json::json;

use crate::support::{Scenario, assert_contains, assert_lacks, on_every_ruby};

const BROKEN: &str = "Girb.configure do |c|\n  c.max_step = 10\n  c.redact = [/CUST-\\d+/]\nend\n";

#[test]
fn the_console_works_and_asks_nothing_until_the_file_is_mended() {
    on_every_ruby(|ruby| {
        let mut console = Scenario::new(ruby).with_file(".girbrc", BROKEN).open(&[]);
        assert_contains!(console.run("order = 'CUST-' + '4711'"), "CUST-4711");
        assert_contains!(console.run("qq look"), ".girbrc:2 failed", "max_step");
        assert_eq!(console.model.requests().len(), 0);
        console.project.write(".girbrc", BROKEN.replace("max_step", "max_steps"));
        assert_lacks!(console.message_for("qq look"), "CUST-4711");
    });
}

#[test]
fn a_missing_variable_can_be_set_at_the_prompt() {
    let girbrc = "Girb.configure { |c| c.custom_prompt = ENV.fetch('TEAM_RULES') }";
    let mut console = Scenario::new(Ruby::newest()).with_file(".girbrc", girbrc).open(&[]);
    assert_contains!(console.run("qq look"), "TEAM_RULES");
    console.run("ENV['TEAM_RULES'] = 'Be brief.'");
    console.message_for("qq look");
    assert_contains!(console.last_request().body, "Be brief.");
}

#[test]
fn why_reports_alone_and_other_commands_ask_no_model() {
    let base = || Scenario::new(Ruby::newest()).with_file("app.rb", "{}[:name].upcase\n");
    for scenario in
        [base().with_file(".girbrc", BROKEN), base().with_env("GIRB_PROVIDER", "absent")]
    {
        scenario.model.repeat(Step::text("Noted."));
        for arguments in
            [&["why", "app.rb"][..], &["why", "--fix", "app.rb"], &["why", "--no-model", "app.rb"]]
        {
            let output = scenario.girb(arguments).output().unwrap();
            assert_contains!(String::from_utf8(output.stdout).unwrap(), "app.rb:1", "{}[:name]");
            assert_contains!(String::from_utf8(output.stderr).unwrap(), "asks no model");
        }
        for command in ["models", "doctor"] {
            assert!(!scenario.girb(&[command]).output().unwrap().status.success(), "{command}");
        }
        assert_eq!(scenario.model.requests().len(), 0);
    }
}

#[test]
fn an_mcp_client_gets_the_tools_and_none_runs_until_the_file_is_mended() {
    let scenario = Scenario::new(Ruby::newest()).with_file(".girbrc", BROKEN);
    let mut client = scenario.mcp(&[]);
    assert_contains!(json!(client.tools()), "write_file");
    let writing = json!({"path": "new.txt", "content": "text"});
    assert_contains!(client.failure("write_file", writing.clone())["error"], ".girbrc:2 failed");
    assert!(!scenario.project.root().join("new.txt").exists());
    scenario.project.write(".girbrc", "");
    client.call("write_file", writing);
    assert_eq!(scenario.project.read("new.txt"), "text");
}
