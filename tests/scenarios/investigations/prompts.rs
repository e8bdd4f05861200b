//! The whole text of each kind of request besides the console's, so that a change to one is seen.

use girb_scripted_model::Step;
use girb_testkit::Ruby;
use regex::Regex;
use serde_json::json;

use super::{girb, last_step, shop};
use crate::support::Scenario;

/// The first request. The tools' schemas are in the console's snapshot.
fn first_request(scenario: &Scenario) -> String {
    let request = &scenario.model.requests()[0];
    let (tools, messages) = (request.tool_names().join(", "), request.user_texts().join("\n"));
    let text = format!("{}\nTools: {tools}\n\n{messages}", request.system());
    let text = text.replace(scenario.project.root().to_str().unwrap(), "/app");
    let text = text.replace(&Ruby::newest().version, "VERSION");
    Regex::new(r"pid \d+").unwrap().replace_all(&text, "pid PID").into_owned()
}

fn answering() -> Scenario {
    let scenario = shop();
    scenario.model.repeat(Step::text("{}"));
    scenario
}

#[test]
fn why() {
    let scenario = answering();
    girb(&scenario, &["why", "--json", "app.rb"]);
    insta::assert_snapshot!(first_request(&scenario));
}

#[test]
fn fix() {
    let scenario = answering();
    girb(&scenario, &["why", "--json", "--fix", "app.rb"]);
    let request = first_request(&scenario);
    insta::assert_snapshot!(request.rsplit_once("</program_state>").unwrap().1);
}

#[test]
fn expert() {
    let scenario = answering();
    scenario.mcp(&[]).call("debug", last_step(json!({"relevant_files": ["lib/prices.rb"]})));
    insta::assert_snapshot!(first_request(&scenario));
}

#[test]
fn agent() {
    let scenario = answering();
    scenario.mcp(&[]).call("agent", json!({"prompt": "Where are the prices?"}));
    insta::assert_snapshot!(first_request(&scenario));
}

#[test]
fn haiku() {
    let scenario = answering();
    scenario.mcp(&[]).call("repl", json!({"code": "haiku('Count', {type: 'object'})"}));
    insta::assert_snapshot!(first_request(&scenario));
}
