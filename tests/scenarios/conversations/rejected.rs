//! What a provider has turned down is not sent again as it was.

use serde_json::json;

use super::*;

fn error(status: u16, error: Value) -> Step {
    Step::status(status, json!({"error": error}), &[])
}

#[test]
fn a_refused_turn_is_left_out_of_later_requests_also_after_resuming() {
    let blocked = json!({"promptFeedback": {"blockReason": "OTHER"}});
    for (wire, refusal) in [
        (Wire::Anthropic, Step::refusal()),
        (Wire::Gemini, Step::events([blocked])),
        (Wire::Responses, error(400, json!({"code": "cyber_policy", "message": "Flagged"}))),
    ] {
        let scenario = on_wire(wire).with_env("GIRB_SESSION", "kept");
        let mut console = scenario.piped();
        scenario.ask(&mut console, "apples");
        console.run("planted = 'pear' * 2; nil");
        scenario.script([evaluate("6 * 7001"), refusal]);
        assert_contains!(console.run("qq thorns"), "declined", "left out of later requests");
        assert_eq!(scenario.model.requests().len(), 3, "{wire:?}");

        scenario.ask(&mut console, "plums");
        // The variable went with the refused question, so it must go again.
        assert_contains!(scenario.last_body(), "About apples.", "pearpear");
        assert_lacks!(scenario.last_body(), "thorns", "42006");

        scenario.ask(&mut scenario.piped(), "figs");
        assert_contains!(scenario.last_body(), "About apples.", "About plums.");
        assert_lacks!(scenario.last_body(), "thorns", "42006");
        assert_contains!(scenario.project.read(scenario.session_path("kept")), "thorns");
    }
}

#[test]
fn a_request_over_the_tokens_of_a_minute_is_compacted_and_the_ceiling_kept() {
    const LIMIT: usize = 30_000;
    let scenario = on_wire(Wire::Responses);
    scenario.model.repeat(Step::from_fn(|request| match request.bytes {
        ..=LIMIT => Step::text("Noted."),
        _ => {
            let message = "Request too large for gpt-6.1-sol on tokens per min (TPM)";
            error(429, json!({"code": "rate_limit_exceeded", "message": message}))
        }
    }));
    let mut console = scenario.piped();
    for number in 0..12 {
        let printed = console.run(&format!("qq {number} {}", "many words ".repeat(300)));
        assert_contains!(printed, "Noted.");
        assert_lacks!(printed, "rate limiting");
    }
    assert_eq!(scenario.model.requests().iter().filter(|it| it.bytes > LIMIT).count(), 1);
}

#[test]
fn a_call_that_ollama_cannot_parse_is_put_to_the_model() {
    let scenario = on_wire(Wire::Ollama);
    scenario.script([error(500, json!("XML syntax error on line 8: unexpected EOF"))]);
    assert_lacks!(scenario.ask(&mut scenario.piped(), "apples"), "unavailable");
    let told = include_str!("../../../crates/chat/prompts/malformed_call.md").trim_end();
    assert_contains!(scenario.model.requests()[1].last_user_text(), told);
}
