//! The whole text of each kind of request besides the console's, and of all advice, so that a change to one is seen.

use std::fs;
use std::path::Path;

use girb_scripted_model::{ScriptedModel, Step, Wire};
use girb_testkit::{Project, Ruby};
use regex::Regex;
use serde_json::json;

use super::{girb, last_step, shop, step};
use crate::support::{Scenario, evaluate};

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

/// The last line of the last message of each request.
fn closing_lines(model: &ScriptedModel) -> String {
    let messages = model.requests().into_iter().map(|it| it.last_user_text());
    messages.map(|text| format!("{}\n", text.lines().last().unwrap())).collect()
}

#[test]
fn questions_that_girb_asks_by_itself() {
    let scenario = Scenario::in_project(Project::new(Ruby::newest()), Wire::Gemini)
        .with_file(".girbrc", "Girb.configure { _1.max_steps = 3 }")
        .with_file("stop.rb", "binding.irb\n");
    let mut console = scenario.open(&["exec", "stop.rb"]);
    let done = || Step::text("Done.");
    console.script([Step::text(""), done(), Step::malformed_call(), evaluate("1"), done()]);
    ["qq", "1 / 0", "qq"].iter().for_each(|line| drop(console.run(line)));
    let fixing = answering();
    girb(&fixing, &["why", "--json", "--fix", "app.rb"]);
    let doctor = answering();
    girb(&doctor, &["doctor"]);
    let models = [&console.model, &fixing.model, &doctor.model];
    insta::assert_snapshot!(models.map(closing_lines).join("\n"));
}

#[test]
fn summary() {
    let scenario = shop().with_file(".girbrc", "Girb.configure { _1.context_tokens = 6000 }");
    scenario.model.repeat(Step::from_fn(|request| match request.tool_names().is_empty() {
        true => Step::text("The notes."),
        false => Step::text("Done. ".repeat(400)),
    }));
    let mut console = girb_testkit::Piped::spawn(scenario.girb(&[]));
    (0..8).for_each(|_| drop(console.run("qq more")));
    let requests = scenario.model.requests();
    let at = requests.iter().position(|it| it.tool_names().is_empty()).unwrap();
    let words = Regex::new(r"\d+ words").unwrap();
    let instructions = words.replace(&requests[at].system(), "N words").into_owned();
    let resumed = requests[at + 1].user_texts().remove(0);
    insta::assert_snapshot!(instructions + resumed.split_inclusive("The notes.").next().unwrap());
}

#[test]
fn what_an_mcp_client_is_told() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    let help = client.call("repl", json!({"code": "help()"}))["result"].take();
    let texts = [&client.greeting["instructions"], &help];
    insta::assert_snapshot!(texts.map(|text| text.as_str().unwrap()).join("\n\n"));
}

#[test]
fn guidance_of_an_investigation() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    let mut lines = Vec::new();
    let mut id = json!(null);
    for confidence in ["exploring", "low", "medium", "high"] {
        let reply =
            client.call("debug", step(json!({"confidence": confidence, "continuation_id": id})));
        let actions = reply["required_actions"].as_array().unwrap().iter();
        lines.push(format!("{confidence}: {}", reply["next_steps"].as_str().unwrap()));
        lines.extend(actions.map(|action| format!("- {}", action.as_str().unwrap())));
        id = reply["continuation_id"].clone();
    }
    let opinion = |status: &str| Step::text(json!({"status": status}).to_string());
    let opinions = ["analysis_complete", "no_bug_found", "files_required_to_continue"].map(opinion);
    opinions.into_iter().chain([Step::refusal()]).for_each(|it| scenario.model.push(it));
    for confidence in ["certain", "high", "high", "high", "high"] {
        let reply = client.call("debug", last_step(json!({"confidence": confidence})));
        lines.push(["status", "next_steps"].map(|it| reply[it].as_str().unwrap()).join(": "));
    }
    insta::assert_snapshot!(lines.join("\n"));
}

fn texts_under(folder: &Path, extension: &str) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let texts = paths.flat_map(|path| match path.extension() {
        _ if path.is_dir() => texts_under(&path, extension),
        Some(found) if found == extension => vec![fs::read_to_string(path).unwrap()],
        _ => Vec::new(),
    });
    texts.collect()
}

#[test]
fn every_prompt_file_is_in_a_snapshot() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let snapshots = texts_under(&root.join("tests"), "snap").concat();
    let prompts = texts_under(&root.join("crates"), "md");
    let placeholder = Regex::new(r"\{[a-z_]+\}").unwrap();
    let parts = prompts.iter().flat_map(|text| text.lines()).flat_map(|it| placeholder.split(it));
    let missing: Vec<&str> = parts.filter(|part| !snapshots.contains(part.trim())).collect();
    assert!(prompts.len() > 30 && missing.is_empty(), "{missing:#?}");
}
