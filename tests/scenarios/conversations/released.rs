//! Files that a released girb saved, with what its `girb sessions show` printed for them.

use std::fs;
use std::path::Path;

use girb_scripted_model::Wire;
use serde_json::{Value, json};

use super::{on_wire, saving_as};
use crate::support::{assert_contains, cited_id};

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/released");
    fs::read_to_string(folder.join(format!("0.1.0-{name}"))).unwrap()
}

#[test]
fn a_conversation_opens_whole_and_loses_nothing_when_it_goes_on() {
    let saved = fixture("conversation.json");
    let scenario = saving_as("fee").switched_to(Wire::Anthropic);
    let scenario = scenario.with_file(".girb/sessions/fee.json", &saved);
    assert_eq!(scenario.sessions(&["show", "fee"]), (fixture("conversation.md"), 0));

    let mut console = scenario.piped();
    scenario.ask(&mut console, "more");
    assert_contains!(scenario.last_body(), "chasing a negative fee", "days * 25", "返却が早すぎた");
    let cut = json!({"action": "get_output", "id": cited_id(&saved), "offset": 7000});
    assert_contains!(scenario.recall(&mut console, cut), "loan 600 due");

    let before: Value = saved.parse().unwrap();
    let after: Value = scenario.project.read(scenario.session_path("fee")).parse().unwrap();
    let [old, new] = [&before, &after].map(|it| it["turns"].as_array().unwrap());
    assert_eq!((&after["summary"], &new[..old.len()]), (&before["summary"], &old[..]));
    assert_eq!(new.len(), old.len() + 2);
}

#[test]
fn an_investigation_opens_whole_and_loses_nothing_when_it_goes_on() {
    let (path, saved) = (".girb/investigations/tea.json", fixture("investigation.json"));
    let scenario = on_wire(Wire::ChatCompletions).with_file(path, &saved);
    assert_eq!(scenario.sessions(&["show", "tea"]), (fixture("investigation.md"), 0));

    let step = json!({
        "continuation_id": "tea", "step": "Look again", "findings": "The same",
        "step_number": 3, "total_steps": 4, "next_step_required": true,
    });
    scenario.mcp(&[]).call("debug", step);
    let mut after: Value = scenario.project.read(path).parse().unwrap();
    assert_eq!(after["steps"].as_array_mut().unwrap().pop().unwrap()["step"], "Look again");
    let mut before: Value = saved.parse().unwrap();
    // A second opinion holds only for the steps that it was given.
    before["opinion"].take();
    assert_eq!(after, before);
}
