use girb_scripted_model::{ScriptedModel, Step, Wire};
use serde_json::{Value, json};

use super::{girb, last_step, shop, step};
use crate::support::{Scenario, assert_contains, assert_lacks};

const PNG_URL: &str = "data:image/png;base64,iVBORw0KGgoBAg==";

fn saying(reply: &Value) -> Step {
    Step::text(reply.to_string())
}

fn wanting(files: &[&str]) -> Step {
    saying(&json!({"status": "files_required_to_continue", "files_needed": files}))
}

/// The shop, with Anthropic configured beside its own model.
fn with_anthropic() -> (Scenario, ScriptedModel) {
    let (mut scenario, anthropic) = (shop(), ScriptedModel::start(Wire::Anthropic, []));
    anthropic.repeat(Step::text("Noted."));
    for (name, value) in anthropic.env().into_iter().filter(|it| it.0.starts_with("ANTHROPIC")) {
        scenario.project.set_env(&name, value);
    }
    (scenario, anthropic)
}

#[test]
fn certainty_and_the_switch_skip_the_expert() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    let certain = client.call("debug", last_step(json!({"confidence": "certain"})));
    assert_eq!(certain["status"], "certain_confidence_proceed_with_fix");
    assert_eq!(certain["skip_expert_analysis"], true);
    let alone = client.call("debug", last_step(json!({"use_assistant_model": false})));
    assert_eq!(alone["status"], "local_work_complete");
    assert_eq!(scenario.model.requests().len(), 0);
}

#[test]
fn the_expert_gets_history_files_and_images_and_is_quoted_whole() {
    let scenario = shop();
    scenario.project.write("shot.png", b"\x89PNG\r\n\x1a\n");
    let hypothesis = json!({"root_cause": "r".repeat(500), "evidence": "e".repeat(500)});
    let analysis =
        json!({"status": "analysis_complete", "hypotheses": vec![hypothesis; 20], "mood": 1});
    scenario.model.push(Step::text(format!("Here:\n```json\n{analysis}\n```")));
    let mut client = scenario.mcp(&[]);
    let fields = json!({"findings": "early finding", "relevant_files": ["lib"], "images": ["shot.png", PNG_URL]});
    let id = client.call("debug", step(fields))["continuation_id"].take();
    std::fs::remove_file(scenario.project.root().join("shot.png")).unwrap();
    let fields = json!({"continuation_id": id, "step_number": 2, "temperature": 0.25});
    let reply = client.call("debug", last_step(fields));

    assert_eq!(reply["status"], "calling_expert_analysis");
    assert_eq!(reply["expert_analysis"], analysis);
    let request = &scenario.model.requests()[0];
    let metadata = json!({"tool_name": "debug", "model_used": request.body["model"], "provider_used": "compatible"});
    assert_eq!(reply["metadata"], metadata);
    assert_eq!(request.body["temperature"], 0.25);
    assert_contains!(
        request.body,
        "early finding",
        "5|     TABLE[name]",
        "base64,iVBORw0KGgo=",
        PNG_URL
    );
}

#[test]
fn no_bug_and_prose_are_valid_opinions() {
    let scenario = shop();
    let no_bug = json!({"status": "no_bug_found", "summary": "It is meant to."});
    [saying(&no_bug), Step::text("Look at the keys.")]
        .into_iter()
        .for_each(|it| scenario.model.push(it));
    let mut client = scenario.mcp(&[]);
    let reply = client.call("debug", last_step(json!({})));
    assert_eq!(reply["expert_analysis"], no_bug);
    assert_contains!(reply["next_steps"], "Change no code");
    let reply = client.call("debug", last_step(json!({})));
    assert_eq!(reply["status"], "calling_expert_analysis");
    assert_eq!(reply["expert_analysis"]["raw_analysis"], "Look at the keys.");
}

#[test]
fn the_expert_is_given_project_files_and_no_others() {
    let scenario = shop();
    let diary = scenario.project.write(scenario.project.home().join("diary.txt"), "dear diary");
    let diary = diary.to_str().unwrap();
    [wanting(&["prices.rb", diary]), wanting(&[diary, "gone.rb"])]
        .into_iter()
        .for_each(|it| scenario.model.push(it));
    let reply = scenario.mcp(&[]).call("debug", last_step(json!({})));
    assert_eq!(reply["status"], "files_required_to_continue");
    assert_contains!(reply["content"], "gone.rb");
    let sent: Vec<_> = scenario.model.requests().iter().map(|it| it.last_user_text()).collect();
    assert_eq!(sent.len(), 2);
    assert_contains!(sent[1], "### lib/prices.rb", "TABLE[name]");
    assert_lacks!(sent[1], "dear diary");
}

#[test]
fn a_failed_call_keeps_the_investigation_for_another_try() {
    let scenario = shop();
    [Step::status(500, "down", &[]), Step::text("Back.")]
        .into_iter()
        .for_each(|it| scenario.model.push(it));
    let mut client = scenario.mcp(&[]);
    let id = client.call("debug", step(json!({})))["continuation_id"].take();
    let last = last_step(json!({"continuation_id": id, "step_number": 2}));
    let failed = client.call("debug", last.clone());
    assert_eq!(failed["status"], "error");
    assert_contains!(failed["content"], "unavailable");
    let retried = client.call("debug", last);
    assert_eq!(retried["expert_analysis"]["raw_analysis"], "Back.");
    assert_eq!(retried["complete_investigation"]["steps_taken"], 2);
}

#[test]
fn files_are_cut_to_what_the_model_takes() {
    let scenario = shop().with_file("long.rb", &"puts :line\n".repeat(100_000));
    scenario.model.limit_request_bytes(100_000);
    scenario.model.repeat(Step::text("Fits."));
    let fields = json!({"relevant_files": ["long.rb", "lib/prices.rb"]});
    let reply = scenario.mcp(&[]).call("debug", last_step(fields));
    assert_eq!(reply["expert_analysis"]["raw_analysis"], "Fits.");
    let requests = scenario.model.requests();
    assert!(requests[0].bytes < 350_000);
    assert_contains!(requests.last().unwrap().last_user_text(), "TABLE[name]", "cut to fit");
}

#[test]
fn a_named_model_is_used_as_named_and_auto_is_the_strongest() {
    let (scenario, anthropic) = with_anthropic();
    let listed = girb(&scenario, &["models"]).stdout;
    assert_contains!(listed, "CONTEXT", "tools, images, thinking", "compatible/", "default");
    let mut client = scenario.mcp(&[]);
    let fields = json!({"model": "claude-haiku-4-5", "thinking_mode": "high"});
    assert_eq!(client.call("debug", last_step(fields))["metadata"]["provider_used"], "anthropic");
    client.call("debug", last_step(json!({"model": "auto"})));

    let requests = anthropic.requests();
    assert_eq!(requests[0].body["model"], "claude-haiku-4-5");
    assert!(requests[0].body["thinking"].is_object());
    let strongest = listed.lines().nth(1).unwrap().split(' ').next().unwrap();
    assert_eq!(strongest, format!("anthropic/{}", requests[1].body["model"].as_str().unwrap()));
    assert!(scenario.model.requests().iter().all(|request| request.path.ends_with("/models")));
}

#[test]
fn the_configured_expert_gives_the_opinion() {
    let (scenario, anthropic) = with_anthropic();
    let scenario = scenario.with_env("GIRB_EXPERT_MODEL", "anthropic/claude-opus-5-5");
    scenario.mcp(&[]).call("debug", last_step(json!({})));
    assert_eq!(anthropic.requests()[0].body["model"], "claude-opus-5-5");
}

#[test]
fn models_says_how_to_add_one() {
    let finished = girb(&shop().without_model(), &["models"]);
    assert_eq!(finished.code, Some(0));
    assert_contains!(finished.stdout, "No model is configured", "ANTHROPIC_API_KEY");
}
