//! Anthropic's Messages API, with a model that thinks before every reply.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::*;
use crate::reply::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Stop};

pub struct Anthropic;

impl Dialect for Anthropic {
    fn profile(&self) -> Profile {
        Profile {
            provider: "anthropic",
            model: "claude-sonnet-5-5",
            url_variable: "ANTHROPIC_BASE_URL",
            key_variable: Some("ANTHROPIC_API_KEY"),
            base_path: "",
            endpoint: "/v1/messages",
            content_type: "text/event-stream",
        }
    }

    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.header("x-api-key").or_else(|| bearer_token(request))
    }

    fn transcript(&self, body: &Value) -> Transcript {
        let entries = list(&body["messages"]).iter().flat_map(entries_of).collect();
        let tool_names = strings_at(&body["tools"], "/name");
        Transcript { system: text_of(&body["system"]), tool_names, entries }
    }

    fn check(&self, request: &Received) -> Result<(), String> {
        let body = &request.body;
        require(request.header("anthropic-version").is_some(), "anthropic-version: required")?;
        require(body["max_tokens"].is_u64(), "max_tokens: Field required")?;
        require(
            body["temperature"].is_null() || self.model(request).contains("-4-"),
            "`temperature` is deprecated for this model.",
        )?;
        require(
            body["thinking"]["budget_tokens"].as_u64() < body["max_tokens"].as_u64(),
            "`max_tokens` must be greater than `thinking.budget_tokens`",
        )?;
        require(
            body.to_string().matches(r#""cache_control":{"#).count() <= 4,
            "A maximum of 4 blocks with cache_control may be provided.",
        )?;
        list(&body["system"]).iter().try_for_each(check_text)?;

        let drops_unbound =
            body["thinking"]["block_binding"]["prefix_mismatch_behavior"] == "drop_block";
        let messages = list(&body["messages"]);
        let mut ids = HashSet::new();
        for (index, message) in messages.iter().enumerate() {
            let content = &message["content"];
            require(
                *content != json!([]) && content != "",
                "messages must have non-empty content",
            )?;
            for block in list(content) {
                check_text(block)?;
                if block["type"] == "tool_use" {
                    let id = string(&block["id"]);
                    require(is_identifier(id), "tool_use.id: should match '^[a-zA-Z0-9_-]+$'")?;
                    require(ids.insert(id), "`tool_use` ids must be unique")?;
                    require(block["input"].is_object(), "tool_use.input: should be a dictionary")?;
                } else if block["type"] == "thinking" {
                    let (own, history) =
                        string(&block["signature"]).split_once('.').unwrap_or_default();
                    require(
                        own == signature_of(string(&block["thinking"]))
                            && (drops_unbound || history == history_signature(&messages[..index])),
                        format!("messages.{index}: Invalid `signature` in `thinking` block"),
                    )?;
                }
            }
        }
        Ok(())
    }

    fn error(&self, fault: &Fault) -> (u16, Value) {
        let (status, kind, message) = match fault {
            Fault::WrongKey(_) => (401, "authentication_error", "invalid x-api-key".into()),
            Fault::UnknownModel(model) => (404, "not_found_error", format!("model: {model}")),
            Fault::TooLong { tokens, limit } => (
                400,
                "invalid_request_error",
                format!("prompt is too long: {tokens} tokens > {limit} maximum"),
            ),
            Fault::Invalid(message) => (400, "invalid_request_error", message.clone()),
        };
        (status, error_body(kind, &message))
    }

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames {
        let (serial, body) = (exchange.serial, &exchange.request.body);
        let start = |index: usize, block: Value| {
            event_frame(
                json!({"type": "content_block_start", "index": index, "content_block": block}),
            )
        };
        let delta = |index: usize, delta: Value| {
            event_frame(json!({"type": "content_block_delta", "index": index, "delta": delta}))
        };
        let stop =
            |index: usize| event_frame(json!({"type": "content_block_stop", "index": index}));

        let message = json!({
            "id": format!("msg_{serial}"), "type": "message", "role": "assistant",
            "model": body["model"], "content": [], "stop_reason": null,
            "usage": {
                "input_tokens": INPUT_TOKENS - CACHED_TOKENS,
                "cache_read_input_tokens": CACHED_TOKENS,
                "cache_creation_input_tokens": 0, "output_tokens": 1,
            },
        });
        let thought = format!("Thought {serial}.");
        let history = history_signature(list(&body["messages"]));
        let signature = format!("{}.{history}", signature_of(thought.as_str()));
        let mut through_text = vec![
            event_frame(json!({"type": "message_start", "message": message})),
            event_frame(json!({"type": "ping"})),
            start(0, json!({"type": "thinking", "thinking": "", "signature": ""})),
            delta(0, json!({"type": "thinking_delta", "thinking": thought})),
            delta(0, json!({"type": "signature_delta", "signature": signature})),
            stop(0),
            // The real server also opens text blocks that stay empty, and then refuses them back.
            start(1, json!({"type": "text", "text": ""})),
        ];
        for text in fragments(&reply.text) {
            through_text.push(delta(1, json!({"type": "text_delta", "text": text})));
        }

        let mut rest = vec![stop(1)];
        for (index, call) in (2..).zip(&reply.calls) {
            let id = format!("toolu_{serial}_{index}");
            rest.push(start(
                index,
                json!({"type": "tool_use", "id": id, "name": call.name, "input": {}}),
            ));
            for text in fragments(&call.arguments) {
                rest.push(delta(index, json!({"type": "input_json_delta", "partial_json": text})));
            }
            rest.push(stop(index));
        }
        let reason = match reply.stop {
            Stop::TokenLimit => "max_tokens",
            Stop::Refusal => "refusal",
            Stop::Other(reason) => reason,
            Stop::Pause => "pause_turn",
            _ if reply.calls.is_empty() => "end_turn",
            _ => "tool_use",
        };
        rest.push(event_frame(json!({
            "type": "message_delta", "delta": {"stop_reason": reason, "stop_sequence": null},
            "usage": {"output_tokens": OUTPUT_TOKENS},
        })));
        rest.push(event_frame(json!({"type": "message_stop"})));
        Frames { through_text, rest }
    }

    fn overloaded_frame(&self) -> String {
        event_frame(error_body("overloaded_error", "Overloaded"))
    }
}

fn entries_of(message: &Value) -> Vec<Entry> {
    let content = &message["content"];
    if message["role"] == "assistant" {
        return vec![Entry::Assistant { call_ids: strings_at(content, "/id") }];
    }
    if let Some(text) = content.as_str() {
        return vec![Entry::User(text.into())];
    }
    let entries = list(content).iter().filter_map(|block| match string(&block["type"]) {
        "tool_result" => Some(Entry::result(&block["tool_use_id"], &block["content"])),
        "text" => Some(Entry::User(string(&block["text"]).into())),
        _ => None,
    });
    entries.collect()
}

fn check_text(block: &Value) -> Result<(), String> {
    require(
        block["type"] != "text" || !string(&block["text"]).trim().is_empty(),
        "text content blocks must be non-empty",
    )
}

/// Ties a thinking block to what the user and the tools said before it.
fn history_signature(messages: &[Value]) -> String {
    let said = messages.iter().flat_map(entries_of).filter_map(|entry| match entry {
        Entry::User(text) => Some(text),
        Entry::Result { content, .. } => Some(content.to_string()),
        Entry::Assistant { .. } => None,
    });
    signature_of(said.collect::<Vec<_>>())
}

fn error_body(kind: &str, message: &str) -> Value {
    json!({"type": "error", "error": {"type": kind, "message": message}})
}
