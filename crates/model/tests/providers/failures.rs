//! Retries, and the one line that each failure comes to.

use std::time::Duration;

use girb_model::{ErrorKind, ModelError, Progress};
use girb_scripted_model::{ScriptedModel, Step, Wire};
use serde_json::json;

use crate::support::*;

const NO_WAIT: &[(&str, &str)] = &[("retry-after", "0")];
const NO_RETRIES: &[(&str, &str)] = &[("GIRB_MAX_RETRIES", "0")];

fn failing(status: u16, message: &str, headers: &[(&str, &str)]) -> Step {
    Step::status(status, json!({"error": {"message": message}}), headers)
}

#[track_caller]
pub fn assert_error(error: &ModelError, kind: ErrorKind, words: &str) {
    assert_eq!(error.kind, kind, "{error}");
    assert!(error.message.contains(words), "{error}");
    assert!(!error.message.contains(char::is_control) && error.message.len() < 600, "{error:?}");
    assert!(!error.message.contains(ScriptedModel::KEY), "{error}");
}

pub fn delays(peer: &Peer) -> Vec<Duration> {
    let delays = peer.progress().into_iter().filter_map(|event| match event {
        Progress::Retrying { delay, .. } => Some(delay),
        Progress::Text(_) => None,
    });
    delays.collect()
}

#[tokio::test]
async fn a_wrong_key_names_its_variable_and_is_not_shown() {
    let variables = ["GIRB_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"];
    for (wire, variable) in Wire::ALL.into_iter().zip(variables) {
        let peer = Peer::with_env(wire, [], &[(variable, "wrong-key-123")]).await;
        let error = peer.ask().await.unwrap_err();
        assert_error(&error, ErrorKind::Authentication, variable);
        assert!(!error.message.contains("wrong-key-123"), "{error}");
        assert_eq!(peer.server.requests().len(), 1, "{wire:?}");
    }
}

#[tokio::test]
async fn a_server_that_wants_a_key_says_how_to_give_one() {
    let peer = Peer::with_env(Wire::ChatCompletions, [], &[("GIRB_API_KEY", "")]).await;
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Authentication, "Set GIRB_API_KEY");
    assert_eq!(peer.server.requests()[0].header("authorization"), None);
}

#[tokio::test]
async fn an_unknown_model_is_named() {
    let providers = ["compatible", "openai", "anthropic", "gemini", "ollama"];
    for (wire, provider) in Wire::ALL.into_iter().zip(providers) {
        let peer = Peer::with_env(wire, [], &[("GIRB_MODEL", &format!("{provider}/nope"))]).await;
        let expected = "has no model nope";
        assert_error(&peer.ask().await.unwrap_err(), ErrorKind::UnknownModel, expected);
    }
}

#[tokio::test]
async fn a_request_that_is_too_long_is_told_apart() {
    for wire in Wire::ALL {
        let peer = Peer::start(wire, []).await;
        peer.server.limit_request_bytes(100);
        assert_error(&peer.ask().await.unwrap_err(), ErrorKind::ContextOverflow, "too long");
    }
}

#[tokio::test]
async fn a_local_server_that_is_down_is_reported_at_once() {
    for wire in Wire::ALL {
        // The socket holds its port without listening, so no other test's server can take it.
        let socket = tokio::net::TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        let address = socket.local_addr().unwrap();
        let url = format!("http://user:hunter2@{address}");
        let env = [("GIRB_BASE_URL", &*url)];
        let peer = Peer::with_env(wire, [], &env).await;
        let error = peer.ask().await.unwrap_err();
        assert_error(&error, ErrorKind::Unavailable, &format!("at http://{address} ("));
        assert_eq!(peer.progress(), []);
    }
}

#[tokio::test]
async fn a_silent_server_times_out_before_or_during_its_reply() {
    let stalls = Wire::ALL.map(|wire| [(wire, Step::hang()), (wire, Step::hang_after("So"))]);
    let checks = stalls.into_iter().flatten().map(|(wire, step)| async move {
        let peer = Peer::with_env(wire, [step], &[("GIRB_REQUEST_TIMEOUT", "0.3")]).await;
        assert_error(
            &peer.ask().await.unwrap_err(),
            ErrorKind::Unavailable,
            "GIRB_REQUEST_TIMEOUT",
        );
        assert_eq!(delays(&peer), []);
    });
    futures::future::join_all(checks).await;
}

#[tokio::test]
async fn a_reply_that_breaks_off_is_an_error_and_never_an_answer() {
    for wire in Wire::ALL {
        let breaks = [
            (Step::cut_after("So far"), "cut off"),
            (Step::end_after("So far"), "cut off"),
            (Step::error_after("So far"), "Overloaded"),
        ];
        for (step, words) in breaks {
            let peer = Peer::with_env(wire, [step], NO_RETRIES).await;
            assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Unavailable, words);
            assert_eq!(peer.streamed(), "So far", "{wire:?}");
        }
    }
}

#[tokio::test]
async fn a_reply_that_breaks_off_is_started_again() {
    let breaks =
        Wire::ALL.map(|wire| [(wire, Step::cut_after("So")), (wire, Step::error_after("So"))]);
    let checks = breaks.into_iter().flatten().map(|(wire, step)| async move {
        let peer = Peer::start(wire, [step, Step::text("whole")]).await;
        assert_eq!(peer.ask().await.unwrap().message.text, "whole", "{wire:?}");
        assert_eq!((peer.streamed(), delays(&peer).len()), ("whole".into(), 1), "{wire:?}");
    });
    futures::future::join_all(checks).await;
}

#[tokio::test]
async fn passing_failures_are_retried_three_times() {
    for status in [408, 409, 429, 500, 502, 503, 529] {
        let peer =
            Peer::start(Wire::Anthropic, [failing(status, "busy", NO_WAIT), Step::text("a")]).await;
        assert_eq!(peer.ask().await.unwrap().message.text, "a", "{status}");

        peer.server.repeat(failing(status, "busy", NO_WAIT));
        assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Unavailable, "busy");
        assert_eq!(peer.server.requests().len(), 2 + 4, "{status}");
    }
}

#[tokio::test]
async fn the_wait_that_the_server_asks_for_is_obeyed() {
    let gemini = json!({"error": {
        "message": "You exceeded your current quota",
        "details": [{"violations": [{"quotaId": "RequestsPerMinute"}]}, {"retryDelay": "0.03s"}],
    }});
    let steps = [
        failing(429, "slow down", &[("retry-after", "0.02")]),
        failing(429, "slow down", &[("retry-after", "9"), ("retry-after-ms", "10")]),
        failing(503, "back soon", &[("retry-after", "Wed, 21 Oct 2015 07:28:00 GMT")]),
        Step::status(429, gemini, &[]),
        Step::text("a"),
    ];
    let peer = Peer::with_env(Wire::Gemini, steps, &[("GIRB_MAX_RETRIES", "4")]).await;
    peer.ask().await.unwrap();
    assert_eq!(delays(&peer), [20, 10, 0, 30].map(Duration::from_millis));

    peer.server.push(failing(429, "slow down", &[("retry-after", "3600")]));
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Unavailable, "Try again in 3600 s");
}

#[tokio::test]
async fn x_should_retry_overrules_the_status() {
    let steps = [
        failing(400, "odd", &[("x-should-retry", "true"), NO_WAIT[0]]),
        failing(500, "broken", &[("x-should-retry", "false")]),
    ];
    let peer = Peer::start(Wire::Responses, steps).await;
    assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Unavailable, "broken");
    assert_eq!(peer.server.requests().len(), 2);
}

#[tokio::test]
async fn an_exhausted_quota_is_not_retried() {
    let cases = [
        (
            Wire::Responses,
            429,
            json!({"error": {"message": "none left", "code": "insufficient_quota"}}),
        ),
        (
            Wire::Anthropic,
            400,
            json!({"error": {"message": "Your credit balance is too low: none left"}}),
        ),
        (
            Wire::Gemini,
            429,
            json!({"error": {"message": "none left", "details": [{"quotaId": "RequestsPerDay"}]}}),
        ),
        (Wire::ChatCompletions, 402, json!({"error": {"message": "none left"}})),
    ];
    for (wire, status, body) in cases {
        // A 402 that names a wait is one that passes.
        let headers = if status == 402 { &[] } else { NO_WAIT };
        let peer = Peer::start(wire, [Step::status(status, body, headers)]).await;
        assert_error(&peer.ask().await.unwrap_err(), ErrorKind::Quota, "none left");
        assert_eq!(peer.server.requests().len(), 1, "{wire:?}");
    }
}

#[tokio::test]
async fn whatever_a_server_says_becomes_one_short_line() {
    let html = &[("content-type", "text/html")];
    let noisy =
        format!("bad\n\x1b[2J{} {}", ScriptedModel::KEY, "名".repeat(100) + &"x".repeat(9000));
    let cases = [
        (failing(400, &noisy, &[]), ErrorKind::Rejected, "bad [2J[key] 名"),
        (
            Step::status(502, "<html>\n<h1>Bad Gateway</h1>", html),
            ErrorKind::Unavailable,
            "HTTP 502",
        ),
        (
            Step::status(200, "<html>Sign in</html>", html),
            ErrorKind::Configuration,
            "GIRB_BASE_URL",
        ),
        (Step::status(404, "404 page not found", &[]), ErrorKind::Configuration, "GIRB_BASE_URL"),
        (
            Step::status(307, "", &[("location", "/v1/chat/completions")]),
            ErrorKind::Configuration,
            "HTTP 307",
        ),
        (Step::status(200, "{broken", &[]), ErrorKind::Unavailable, "the model server"),
        (failing(200, "out of memory", &[]), ErrorKind::Unavailable, "out of memory"),
    ];
    for (step, kind, words) in cases {
        let peer = Peer::with_env(Wire::ChatCompletions, [step], NO_RETRIES).await;
        assert_error(&peer.ask().await.unwrap_err(), kind, words);
        assert_eq!(peer.server.requests().len(), 1);
    }
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn dropping_a_call_closes_its_connection() {
    let peer = Peer::start(Wire::Anthropic, [Step::hang_after("So far")]).await;
    let mut call = Box::pin(peer.ask());
    while peer.streamed().is_empty() {
        assert!(futures::poll!(&mut call).is_pending());
        tokio::task::yield_now().await;
    }
    drop(call);
    peer.server.wait_for_disconnects(1);
}
