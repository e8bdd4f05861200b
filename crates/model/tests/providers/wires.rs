//! The rules of single providers.

use girb_model::{ErrorKind, Finish, Message};
use girb_safety::gate::Gate;
use girb_scripted_model::{Received, ScriptedModel, Step, Wire};
use serde_json::{Value, json};

use crate::support::*;

/// The request that carries a round of calls and their results back.
async fn second_request(wire: Wire, first_reply: Step) -> Received {
    let peer = Peer::start(wire, [first_reply, Step::text("done")]).await;
    let mut messages = vec![Message::user("why?")];
    peer.advance(&mut messages).await;
    let saved = serde_json::to_string(&messages).unwrap();
    peer.advance(&mut serde_json::from_str(&saved).unwrap()).await;
    assert_eq!(peer.server.rejections(), [""; 0]);
    peer.server.requests().remove(1)
}

fn each(items: &Value, field: &str) -> Value {
    items.as_array().unwrap().iter().map(|item| item[field].clone()).collect()
}

fn event_stream(events: &[Value], ending: &str) -> Step {
    let body: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    Step::status(200, body + ending, &[("content-type", "text/event-stream")])
}

#[tokio::test]
async fn openai_stores_nothing_and_gets_its_reasoning_and_phase_back() {
    let step = Step::text_with_calls("Looking.", [("evaluate_code", json!({"code": "1"}))]);
    let body = second_request(Wire::Responses, step).await.body;
    assert_eq!(body["store"], false);
    let kinds = json!(["message", "reasoning", "message", "function_call", "function_call_output"]);
    assert_eq!(each(&body["input"], "type"), kinds);
    assert_eq!(body["input"][2]["phase"], "commentary");
    // Left out, `strict` is on, and every optional argument becomes required.
    assert_eq!(body["tools"][0]["strict"], false);
}

#[tokio::test]
async fn anthropic_gets_its_thinking_back_without_the_empty_text() {
    let body = second_request(Wire::Anthropic, two_calls()).await.body;
    let turn = &body["messages"][1]["content"];
    assert_eq!(each(turn, "type"), json!(["thinking", "tool_use", "tool_use"]));
    assert_eq!(turn[0]["thinking"], "Thought 1.");
}

#[tokio::test]
async fn anthropic_caches_the_tools_the_system_prompt_and_the_history() {
    let body = second_request(Wire::Anthropic, two_calls()).await.body;
    for last in [&body["tools"][0], &body["system"][0], &body["messages"][2]["content"][1]] {
        assert_eq!(last["cache_control"]["type"], "ephemeral", "{body}");
    }
}

#[tokio::test]
async fn thinking_that_no_longer_fits_its_history_does_not_end_the_turn() {
    // The server itself drops it for the first model. For the second, girb learns by a rejection.
    for (model, rejections) in [("claude-sonnet-5-5", 0), ("claude-sonnet-9", 1)] {
        let steps = [two_calls(), Step::text("done")];
        let peer = Peer::with_env(Wire::Anthropic, steps, &[("GIRB_MODEL", model)]).await;
        peer.server.add_model(model);
        let mut messages = vec![Message::user("why?")];
        peer.advance(&mut messages).await;
        messages[0] = Message::user("A summary of what came before.");
        assert_eq!(peer.advance(&mut messages).await.message.text, "done");
        assert_eq!(peer.server.rejections().len(), rejections, "{model}");
    }
}

#[tokio::test]
async fn a_paused_turn_is_resumed_and_comes_out_as_one_reply() {
    let peer = Peer::start(Wire::Anthropic, [Step::paused("One, "), Step::text("two.")]).await;
    let reply = peer.ask().await.unwrap();
    assert_eq!((&*reply.message.text, reply.finish), ("One, two.", Finish::Complete));
    assert_eq!(reply.usage.output_tokens, 2 * ScriptedModel::OUTPUT_TOKENS);
    assert_eq!(peer.server.requests()[1].body["messages"][1]["content"][1]["text"], "One, ");

    peer.server.repeat(Step::paused("On, "));
    assert_eq!(peer.ask().await.unwrap().finish, Finish::Truncated);
}

#[tokio::test]
async fn gemini_gets_its_one_signature_back_and_its_key_in_a_header() {
    let request = second_request(Wire::Gemini, two_calls()).await;
    assert!(request.path.ends_with("?alt=sse"), "{}", request.path);
    let signatures = each(&request.body["contents"][1]["parts"], "thoughtSignature");
    assert!(!signatures[0].as_str().unwrap().starts_with("skip"), "{signatures}");
    assert_eq!(signatures[1], Value::Null);
    let declaration = &request.body["tools"][0]["functionDeclarations"][0];
    assert_eq!(declaration["parametersJsonSchema"]["required"], json!(["code"]));
}

#[tokio::test]
async fn gemini_reports_a_malformed_call_and_a_blocked_prompt() {
    let blocked = event_stream(&[json!({"promptFeedback": {"blockReason": "SAFETY"}})], "");
    let peer = Peer::start(Wire::Gemini, [Step::malformed_call(), blocked]).await;
    assert_eq!(peer.ask().await.unwrap().finish, Finish::MalformedCall);
    let finish = peer.ask().await.unwrap().finish;
    assert!(matches!(&finish, Finish::Refused(reason) if reason.contains("SAFETY")), "{finish:?}");
}

#[tokio::test]
async fn only_gemini_searches_the_web_and_in_a_request_of_its_own() {
    let peer = Peer::start(Wire::Gemini, [Step::text("Fixed in 3.3.")]).await;
    let query = Gate::default().pass("ruby bug".to_owned());
    let text = peer.provider.web_search(&query).await.unwrap().message.text;
    assert_eq!(text, "Fixed in 3.3.\n\nSources:\n- [A source](https://example.com/source)");
    assert_eq!(peer.server.requests()[0].body["tools"], json!([{"googleSearch": {}}]));

    let other = Peer::start(Wire::Anthropic, []).await;
    assert_eq!(other.provider.web_search(&query).await.unwrap_err().kind, ErrorKind::Rejected);
}

#[tokio::test]
async fn ollama_is_given_a_context_and_told_not_to_truncate() {
    for (setting, tokens) in [("", 16_384), ("65536", 65_536)] {
        let peer =
            Peer::with_env(Wire::Ollama, [Step::text("a")], &[("OLLAMA_CONTEXT_LENGTH", setting)])
                .await;
        peer.ask().await.unwrap();
        let body = &peer.server.requests()[0].body;
        assert_eq!(
            (&body["options"]["num_ctx"], &body["truncate"]),
            (&json!(tokens), &json!(false))
        );
        assert_eq!(peer.provider.info().context_tokens, Some(tokens));
    }
}

#[tokio::test]
async fn openrouter_caches_for_claude_and_reports_its_own_cost() {
    let last = json!({
        "choices": [{"delta": {"content": "a"}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 1, "cost": 0.125},
    });
    let server =
        ScriptedModel::start(Wire::ChatCompletions, [event_stream(&[last], "data: [DONE]\n\n")]);
    server.add_model("anthropic/claude-sonnet-5.5");
    let url = server.base_url();
    let env = [("OPENROUTER_API_KEY", ScriptedModel::KEY), ("OPENROUTER_BASE_URL", &url)];
    let peer = Peer::selecting(server, &selection(&env)).await;
    assert_eq!(peer.ask().await.unwrap().usage.cost_usd, Some(0.125));
    assert!(peer.server.requests()[0].body.to_string().contains("cache_control"));
}

#[tokio::test]
async fn the_habits_of_compatible_servers_are_understood() {
    let call = |id: Option<&str>, code: &str| {
        let arguments = json!({"code": code}).to_string();
        json!({"id": id, "type": "function", "function": {"name": "evaluate_code", "arguments": arguments}})
    };
    let chunk = |calls: Value, finish: Option<&str>| json!({"choices": [{"delta": {"tool_calls": calls}, "finish_reason": finish}]});
    let indexed = |index: usize, mut call: Value| {
        call["index"] = index.into();
        call
    };
    let distinct = json!([call(Some("a"), "1"), call(Some("b"), "2")]);
    let pair = |id| json!([indexed(0, call(id, "1")), indexed(1, call(id, "2"))]);
    let whole = json!({"choices": [{"message": {"role": "assistant", "tool_calls": distinct}, "finish_reason": "tool_calls"}]});
    let habits = [
        ("no index", event_stream(&[chunk(distinct.clone(), Some("tool_calls"))], "")),
        ("no ids", event_stream(&[chunk(pair(None), Some("stop"))], "data: [DONE]\n\n")),
        ("one id for all", event_stream(&[chunk(pair(Some("a")), Some("tool_calls"))], "")),
        ("no finish reason", event_stream(&[chunk(distinct.clone(), None)], "data: [DONE]\n\n")),
        ("an odd finish reason", event_stream(&[chunk(distinct.clone(), Some("eos"))], "")),
        ("no streaming", Step::status(200, format!("{whole:#}"), &[])),
    ];
    for (habit, step) in habits {
        let expected = ["1", "2"].map(|code| json!({"echo": {"code": code}}));
        assert_eq!(
            second_request(Wire::ChatCompletions, step).await.tool_results(),
            expected,
            "{habit}"
        );
    }
}
