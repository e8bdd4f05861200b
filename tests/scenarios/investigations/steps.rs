use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use girb_scripted_model::Step;
use serde_json::{Value, json};

use super::{RIGHT, fix_with, girb, last_step, shop, step};
use crate::support::{Scenario, assert_contains, assert_lacks, evaluate};

fn file_of(id: &Value, scenario: &Scenario) -> PathBuf {
    scenario.project.root().join(format!(".girb/investigations/{}.json", id.as_str().unwrap()))
}

#[test]
fn steps_accumulate_across_a_restart() {
    let scenario = shop().without_model();
    let first = scenario.mcp(&[]).call(
        "debug",
        step(json!({
            "files_checked": ["app.rb"],
            "relevant_context": ["Object#total"],
            "hypothesis": "count is nil",
            "confidence": "exploring",
        })),
    );
    assert_eq!(first["status"], "pause_for_investigation");
    assert_contains!(first["required_actions"], "why(command)", "evaluate_code");
    let id = &first["continuation_id"];
    assert_eq!(file_of(id, &scenario).metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut client = scenario.mcp(&[]);
    let second = client.call(
        "debug",
        step(json!({
            "continuation_id": id,
            "step_number": 3,
            "files_checked": [scenario.project.root().join("app.rb"), "./lib/prices.rb"],
            "relevant_files": ["lib/prices.rb"],
            "issues_found": [{"severity": "high", "description": "mixed keys"}],
            "hypothesis": "the key is a String",
            "confidence": "high",
        })),
    );
    assert_contains!(second["required_actions"], "verify_fix");
    assert_eq!(second["total_steps"], 3);
    let expected = json!({
        "files_checked": 2, "relevant_files": 1, "relevant_context": 1, "issues_found": 1,
        "images_collected": 0, "hypotheses_formed": 2, "observations": 0, "current_confidence": "high",
    });
    assert_eq!(second["investigation_status"], expected);

    let last = client.call("debug", last_step(json!({"continuation_id": id, "step_number": 4})));
    assert_eq!(last["status"], "local_work_complete");
    assert_eq!(last["investigation_complete"], true);
    assert_eq!(last["complete_investigation"]["steps_taken"], 3);
    assert_eq!(last["complete_investigation"]["final_hypothesis"], "the key is a String");
}

#[test]
fn interleaved_investigations_keep_their_own_steps_and_observations() {
    let scenario = shop().with_file("other.rb", "raise 'pears ran out'\n");
    scenario.model.repeat(Step::text("Noted."));
    let mut client = scenario.mcp(&[]);
    let mut begin = |findings: &str, script: &str| {
        let id =
            client.call("debug", step(json!({"findings": findings})))["continuation_id"].take();
        (id, client.call("why", json!({"command": ["ruby", script]}))["observation"].take())
    };
    let (tea, tea_seen) = begin("about tea", "app.rb");
    let (pears, pears_seen) = begin("about fruit", "other.rb");
    let [tea_seen, pears_seen] = [&tea_seen, &pears_seen].map(|id| id.as_str().unwrap());

    let findings = format!("price is nil ({tea_seen}). The cache is stale (obs-000000).");
    let fields = json!({"continuation_id": tea, "step_number": 2, "findings": findings});
    let claims = client.call("debug", last_step(fields))["complete_investigation"]["claims"].take();
    assert_eq!(claims["observed"].as_array().unwrap().len(), 1);
    assert_eq!(claims["observed"][0]["observations"], json!([tea_seen]));
    assert_contains!(claims["asserted"], "about tea", "The cache is stale");

    client.call("debug", last_step(json!({"continuation_id": pears, "step_number": 2})));
    let sent: Vec<_> = scenario.model.requests().iter().map(|it| it.last_user_text()).collect();
    assert_contains!(sent[0], "about tea", tea_seen, "lib/prices.rb");
    assert_lacks!(sent[0], "fruit", "pears", pears_seen);
    assert_contains!(sent[1], "about fruit", pears_seen, "pears ran out");
    assert_lacks!(sent[1], "about tea", tea_seen, "prices.rb");
}

#[test]
fn what_a_launched_program_showed_before_the_first_step_goes_to_the_expert() {
    let scenario = shop();
    scenario.model.push(Step::text("Noted."));
    let mut client = scenario.mcp(&[]);
    client.call("launch", json!({"command": ["ruby", "app.rb"], "breakpoints": ["app.rb:5"]}));
    client.call("evaluate_code", json!({"code": "count * 111"}));
    let reply = client.call("debug", last_step(json!({})));
    assert_eq!(reply["investigation_status"]["observations"], 2);
    assert_contains!(scenario.model.requests()[0].last_user_text(), "count * 111", "333");
}

#[test]
fn bad_input_names_its_field_and_loses_no_step() {
    let scenario = shop().with_file("fake.png", "only text");
    scenario.project.write("huge.png", [&b"\x89PNG"[..], &vec![0; 5_000_000]].concat());
    let mut client = scenario.mcp(&[]);
    let id = client.call("debug", step(json!({})))["continuation_id"].take();
    let saved = fs::read(file_of(&id, &scenario)).unwrap();
    let mistakes = [
        ("continuation_id", json!("nobody"), "unknown"),
        ("continuation_id", json!("../app"), "not a valid id"),
        ("relevant_files", json!(["lib/gone.rb"]), "lib/gone.rb"),
        ("files_checked", json!(["app.rb/x"]), "does not exist"),
        ("images", json!(["gone.png"]), "does not exist"),
        ("images", json!(["fake.png"]), "not a PNG"),
        ("images", json!(["huge.png"]), "too large"),
        ("images", json!(["data:image/png;base64,?"]), "base64"),
        ("temperature", json!(1.5), "0 to 1"),
        ("step_number", json!(0), "1 or more"),
        ("total_steps", json!(-1), "-1"),
        ("confidence", json!("sure"), "almost_certain"),
        ("thinking_mode", json!("hard"), "minimal"),
        ("findings", json!("x".repeat(300_000)), "bytes"),
        ("model", json!("anthropic/claude-opus-5-5"), "Available: compatible/"),
    ];
    for (field, value, reason) in mistakes {
        let mut arguments = step(json!({"continuation_id": id, "step_number": 2}));
        arguments[field] = value;
        assert_contains!(client.failure("debug", arguments)["error"], format!("{field}: "), reason);
    }
    assert_eq!(fs::read(file_of(&id, &scenario)).unwrap(), saved);
}

#[test]
fn an_idle_investigation_expires_with_the_conversations() {
    let scenario = shop().with_file(".girbrc", "Girb.configure { _1.session_days = 2 }");
    let mut client = scenario.mcp(&[]);
    let id = client.call("debug", step(json!({})))["continuation_id"].take();
    let three_days_ago = SystemTime::now() - Duration::from_secs(3 * 86_400);
    File::open(file_of(&id, &scenario)).unwrap().set_modified(three_days_ago).unwrap();
    let failure = client.failure("debug", step(json!({"continuation_id": id})));
    assert_contains!(failure["error"], "continuation_id", "expired");
    assert!(!file_of(&id, &scenario).exists());
}

#[test]
fn the_id_carries_an_investigation_into_the_agent() {
    let scenario = shop();
    let mut client = scenario.mcp(&[]);
    let id = client.call("debug", step(json!({"findings": "only on Mondays"})))["continuation_id"]
        .take();
    scenario.model.push(Step::text("It is the key."));
    let reply = client.call("agent", json!({"prompt": "Go on", "continuation_id": id}));
    assert_eq!(reply["conclusion"], "It is the key.");
    assert_contains!(scenario.model.requests()[0].last_user_text(), "only on Mondays", "Go on");
    let failure = client.failure("agent", json!({"prompt": "Go on", "continuation_id": "x"}));
    assert_contains!(failure["error"], "continuation_id");
}

#[test]
fn the_consoles_assistant_investigates_with_its_evaluations() {
    let mut console = shop().open(&[]);
    let id = console.call("debug", step(json!({})))["continuation_id"].take();
    let seen = console.results_of(evaluate("6 * 7")).remove(0)["observation"].take();
    let last = last_step(json!({"continuation_id": id, "step_number": 2}));
    console.script([Step::call("debug", last), Step::text("I agree."), Step::text("Finished.")]);
    assert_contains!(console.run("qq conclude"), "calling expert analysis", "Finished.");
    let to_expert = console.model.requests().iter().rev().nth(1).unwrap().last_user_text();
    assert_contains!(to_expert, seen.as_str().unwrap(), "6 * 7", "42");
}

#[test]
fn sessions_shows_an_investigation_for_a_pull_request() {
    let secret = "s3cr3t-of-the-shop-9941";
    let scenario = shop().with_env("SHOP_API_TOKEN", secret);
    let hypothesis =
        json!({"root_cause": "String key", "evidence": "inferred", "minimal_fix": "to_sym"});
    let analysis = json!({"summary": "A key mismatch.", "hypotheses": [hypothesis]});
    scenario.model.push(Step::text(analysis.to_string()));
    let mut client = scenario.mcp(&[]);
    let id = client.call("debug", step(json!({"findings": format!("It uses {secret}")})))["continuation_id"].take();
    let seen = client.call("why", json!({"command": ["app.rb"]}))["observation"].take();
    let findings = format!("price is nil, as {} shows", seen.as_str().unwrap());
    let fields = json!({"continuation_id": id, "findings": findings, "hypothesis": "Keys differ"});
    client.call("debug", last_step(fields));
    client.call("verify_fix", fix_with(RIGHT));
    assert_lacks!(fs::read_to_string(file_of(&id, &scenario)).unwrap(), secret);

    let id = id.as_str().unwrap();
    assert_contains!(girb(&scenario, &["sessions"]).stdout, id, "2 steps", "The total crashes");
    assert_contains!(
        girb(&scenario, &["sessions", "show", id]).stdout,
        "## Symptom\n\nThe total crashes",
        "## Cause\n\nKeys differ",
        "1. String key\n   - Minimal fix: to_sym",
        format!("Observed:\n\n- {findings}"),
        "- String key (expert)",
        "```diff\n--- a/lib/prices.rb",
        "Verified: `ruby app.rb`",
    );
    assert_eq!(girb(&scenario, &["sessions", "delete", id]).code, Some(0));
    assert_eq!(girb(&scenario, &["sessions", "show", id]).code, Some(2));
}

#[test]
fn the_three_schemas_stay_small() {
    let scenario = shop();
    let mut tools = scenario.mcp(&[]).tools();
    tools.retain(|tool| ["why", "verify_fix", "debug"].iter().any(|name| tool["name"] == *name));
    assert_eq!(tools.len(), 3);
    let size = json!(tools).to_string().len();
    assert!(size <= 4000, "{size} bytes");
}

#[test]
fn a_file_of_format_version_1_opens_whole_and_goes_on() {
    let scenario = shop().without_model();
    let id = "1aeab7b1-9d8f-4b2a-abce-25b913b0b930";
    let fixture = include_str!("../../fixtures/investigations/version-1.json");
    scenario.project.write(file_of(&json!(id), &scenario), fixture);
    let shown = girb(&scenario, &["sessions", "show", id]).stdout;
    assert_contains!(shown, "The total crashes", "the key is a String", "[:tea]");

    let arguments = last_step(json!({"continuation_id": id, "step_number": 3}));
    let last = scenario.mcp(&[]).call("debug", arguments);
    assert_eq!(last["complete_investigation"]["steps_taken"], 3);
    assert_eq!(last["investigation_status"]["observations"], 1);
}
