//! Errors whose status says one thing, and whose own fields another.

use std::time::Duration;

use girb_model::{ErrorKind, Finish};
use girb_scripted_model::{ScriptedModel, Step, Wire};
use serde_json::{Value, json};

use crate::failures::{assert_error, delays};
use crate::support::*;

fn error(status: u16, error: Value) -> Step {
    Step::status(status, json!({"error": error}), &[])
}

/// The Responses API's end of a stream, which repeats what the model has said.
fn failed(code: &str, message: &str) -> Step {
    let text =
        json!({"type": "output_text", "text": "The credit balance passes the context window"});
    let output = json!([{"type": "message", "id": "m", "role": "assistant", "content": [text]}]);
    let error = json!({"code": code, "message": message});
    let response = json!({"id": "r", "status": "failed", "output": output, "error": error});
    Step::events([json!({"type": "response.failed", "response": response})])
}

async fn openrouter(steps: impl IntoIterator<Item = Step>) -> Peer {
    let server = ScriptedModel::start(Wire::ChatCompletions, steps);
    let url = server.base_url();
    let model = format!("openrouter/{}", Wire::ChatCompletions.model());
    let key = ("OPENROUTER_API_KEY", ScriptedModel::KEY);
    Peer::selecting(
        server,
        &selection(&[key, ("OPENROUTER_BASE_URL", &url), ("GIRB_MODEL", &model)]),
    )
    .await
}

#[tokio::test]
async fn a_request_over_the_tokens_of_a_minute_is_too_long() {
    let message =
        "Request too large for gpt-6 on tokens per min (TPM): Limit 30000, Requested 45000.";
    let code = "rate_limit_exceeded";
    for step in [error(429, json!({"code": code, "message": message})), failed(code, message)] {
        let peer = Peer::start(Wire::Responses, [step]).await;
        assert_error(&peer.ask().await.unwrap_err(), ErrorKind::ContextOverflow, "Limit 30000");
        assert_eq!(peer.server.requests().len(), 1);
    }
}

#[tokio::test]
async fn a_wait_that_only_the_message_gives_is_obeyed() {
    let limited =
        |words: &str| failed("rate_limit_exceeded", &format!("Rate limit reached. {words}"));
    let waits =
        ["Please try again in 20ms. Visit us.", "Try again in 0.03s", "Retry after 0 seconds."];
    let peer = Peer::start(Wire::Responses, waits.map(limited)).await;
    peer.server.push(Step::text("a"));
    peer.ask().await.unwrap();
    assert_eq!(delays(&peer), [20, 30, 0].map(Duration::from_millis));

    peer.server.push(limited("Please try again in 1m30.5s."));
    let error = peer.ask().await.unwrap_err();
    assert_error(&error, ErrorKind::Unavailable, "is rate limiting");
    assert_error(&error, ErrorKind::Unavailable, "Try again in 90 s");
}

#[tokio::test]
async fn the_words_of_the_model_are_not_taken_for_the_error() {
    let peer =
        Peer::start(Wire::Responses, [failed("server_error", "Oops"), Step::text("a")]).await;
    assert_eq!(peer.ask().await.unwrap().message.text, "a");
}

#[tokio::test]
async fn a_block_by_policy_is_a_refusal_after_one_request() {
    let policies = ["cyber_policy", "bio_policy", "misalignment_policy_violation"];
    let openai = policies.into_iter().flat_map(|code| {
        [failed(code, "Flagged"), error(400, json!({"code": code, "message": "Flagged"}))]
    });
    let gemini = Step::events([json!({"promptFeedback": {"blockReason": "OTHER"}})]);
    let cases = openai.map(|step| (Wire::Responses, step, "Flagged"));
    for (wire, step, words) in cases.chain([(Wire::Gemini, gemini, "OTHER")]) {
        let peer = Peer::start(wire, [step]).await;
        let finish = peer.ask().await.unwrap().finish;
        assert!(matches!(&finish, Finish::Refused(why) if why.contains(words)), "{finish:?}");
        assert_eq!(peer.server.requests().len(), 1);
    }
}

#[tokio::test]
async fn what_does_not_pass_in_seconds_is_asked_once() {
    let in_stream =
        |code: u16, message| Step::events([json!({"error": {"code": code, "message": message}})]);
    let (cap, week) = ("exceeded its monthly spending cap", "reached your weekly usage limit");
    for (peer, kind, words) in [
        (
            Peer::start(Wire::Gemini, [error(429, json!({"message": cap}))]).await,
            ErrorKind::Quota,
            cap,
        ),
        (Peer::start(Wire::Ollama, [error(429, json!(week))]).await, ErrorKind::Quota, week),
        (openrouter([in_stream(402, "Pay first")]).await, ErrorKind::Quota, "Pay first"),
        (openrouter([in_stream(400, "Bad image")]).await, ErrorKind::Rejected, "Bad image"),
    ] {
        assert_error(&peer.ask().await.unwrap_err(), kind, words);
        assert_eq!(peer.server.requests().len(), 1, "{words}");
    }
}

#[tokio::test]
async fn openrouter_is_asked_for_the_reply_that_the_credit_covers() {
    let short = |tokens: u32| {
        let message =
            format!("You requested up to 65536 tokens, but can only afford {tokens}. Add more");
        error(402, json!({"code": 402, "message": message}))
    };
    let peer = openrouter([short(30_000), Step::text("a"), short(12)]).await;
    assert_eq!(peer.ask().await.unwrap().message.text, "a");
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Quota, "can only afford 12");
    let limits: Vec<_> =
        peer.server.requests().iter().map(|it| it.body["max_tokens"].as_u64()).collect();
    assert_eq!(limits, [None, Some(27_000), None]);

    peer.server.repeat(short(30_000));
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Quota, "can only afford");
    assert_eq!(peer.server.requests().len(), 3 + 2);
}

#[tokio::test]
async fn a_402_that_names_a_wait_passes() {
    let body = json!({"error": {"code": 402, "message": "Too much is in flight"}});
    let busy = Step::status(402, body, &[("retry-after", "0.02")]);
    let peer = openrouter([busy, Step::text("a")]).await;
    assert_eq!(peer.ask().await.unwrap().message.text, "a");
    assert_eq!(delays(&peer), [Duration::from_millis(20)]);
}

#[tokio::test]
async fn a_call_that_the_server_cannot_parse_is_malformed() {
    for (wire, message) in [
        (Wire::Ollama, "error parsing tool call: raw='{credit balance', err=invalid character"),
        (Wire::Ollama, "XML syntax error on line 8: element <function> closed by </parameter>"),
        (Wire::Ollama, "expected element type <function> but have <parameter>"),
        (Wire::Ollama, "failed to parse JSON: unexpected end of JSON input"),
        (Wire::ChatCompletions, "XML syntax error on line 110: unexpected EOF"),
    ] {
        let peer = Peer::start(wire, [error(500, json!(message))]).await;
        assert_eq!(peer.ask().await.unwrap().finish, Finish::MalformedCall, "{message}");
        assert_eq!(peer.server.requests().len(), 1);
    }
    let body = format!("{}\n", json!({"error": "XML syntax error on line 1"}));
    let in_stream = Step::status(200, body, &[("content-type", "application/x-ndjson")]);
    let peer = Peer::start(Wire::Ollama, [in_stream]).await;
    assert_eq!(peer.ask().await.unwrap().finish, Finish::MalformedCall);
}

async fn behind_gateway(server: ScriptedModel) -> Peer {
    server.add_model("gpt-6.1-sol");
    let url = server.base_url();
    let env = [("OPENAI_API_KEY", ScriptedModel::KEY), ("OPENAI_API_BASE", &url)];
    Peer::selecting(server, &selection(&env)).await
}

#[tokio::test]
async fn the_default_model_works_behind_a_gateway_that_only_forwards() {
    let peer =
        behind_gateway(ScriptedModel::start(Wire::Responses, [two_calls(), Step::text("a")])).await;
    let mut messages = vec![girb_model::Message::user("why?")];
    assert_eq!(peer.advance(&mut messages).await.message.calls.len(), 2);
    assert_eq!(peer.advance(&mut messages).await.message.text, "a");
    assert_eq!(peer.server.requests()[0].body["store"], false);
}

#[tokio::test]
async fn a_gateway_without_the_responses_api_gets_advice() {
    let refusal = error(400, json!({"message": "To use function tools, use /v1/responses"}));
    let server = ScriptedModel::start(Wire::ChatCompletions, [refusal, Step::text("a")]);
    let peer = behind_gateway(server).await;
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Configuration, "OPENAI_BASE_URL");
    assert_eq!(peer.ask().await.unwrap().message.text, "a");
}
