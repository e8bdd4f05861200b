//! A real Ollama server and model, over each wire format that it serves. `bin/test --live` runs these.

use girb_model::{ErrorKind, Message, Provider, ToolResult, connect};
use girb_safety::gate::Gate;
use serde_json::json;

use crate::support::*;

async fn live(
    provider: &str,
    base_path: &str,
    env: &[(&str, &str)],
) -> std::sync::Arc<dyn Provider> {
    let variable =
        |name| std::env::var(name).expect("start_ollama of bin/support/ollama.sh sets it");
    let mut selection = selection(env);
    selection.model = Some(format!("{provider}/{}", variable("GIRB_LIVE_MODEL")));
    selection.base_url = Some(variable("GIRB_LIVE_OLLAMA") + base_path);
    selection.api_key = Some("unused".into());
    selection.env.insert("GIRB_REQUEST_TIMEOUT".into(), "600".into());
    connect(&selection).await.unwrap().provider
}

async fn calls_a_tool_and_reads_its_result(provider: &str, base_path: &str) {
    // The size that the other wires get, so that the model is loaded once.
    let provider = live(provider, base_path, &[("OLLAMA_CONTEXT_LENGTH", "4096")]).await;
    let mut messages =
        vec![Message::user("Run the Ruby code `order.total` and tell me its value.")];
    let reply = provider
        .complete(&Gate::default().pass(request(&messages, &tools())), &|_| {})
        .await
        .unwrap();
    let [call] = &reply.message.calls[..] else { panic!("expected one call: {reply:?}") };
    assert_eq!(call.name, "evaluate_code");
    assert!(call.arguments["code"].as_str().is_some_and(|code| code.contains("total")), "{call:?}");
    assert!(reply.usage.input_tokens > 0 && reply.usage.output_tokens > 0, "{:?}", reply.usage);

    let (id, name, content) = (call.id.clone(), call.name.clone(), json!({"value": "4217"}));
    let results = vec![ToolResult { id, name, content, is_error: false }];
    messages.extend([Message::Assistant(reply.message), Message::Tool { results }]);
    let reply = provider
        .complete(&Gate::default().pass(request(&messages, &tools())), &|_| {})
        .await
        .unwrap();
    assert!(reply.message.text.contains("4217"), "{reply:?}");
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_ollama_chat() {
    calls_a_tool_and_reads_its_result("ollama", "").await;
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_chat_completions() {
    calls_a_tool_and_reads_its_result("compatible", "/v1").await;
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_responses() {
    calls_a_tool_and_reads_its_result("openai", "/v1").await;
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_anthropic_messages() {
    calls_a_tool_and_reads_its_result("anthropic", "").await;
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_ollama_refuses_what_passes_its_context() {
    let provider = live("ollama", "", &[("OLLAMA_CONTEXT_LENGTH", "4096")]).await;
    let messages = [Message::user("word ".repeat(9000))];
    let error = provider
        .complete(&Gate::default().pass(request(&messages, &[])), &|_| {})
        .await
        .unwrap_err();
    assert_eq!(error.kind, ErrorKind::ContextOverflow, "{error}");
}

#[tokio::test]
#[ignore = "needs a real model"]
async fn live_ollama_is_asked_for_its_default_model() {
    let url = std::env::var("GIRB_LIVE_OLLAMA").unwrap();
    let provider = connect(&selection(&[("OLLAMA_HOST", &url)])).await.unwrap().provider;
    assert_eq!(provider.info().name, std::env::var("GIRB_LIVE_MODEL").unwrap());
}
