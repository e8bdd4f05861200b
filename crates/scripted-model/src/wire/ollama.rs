//! Ollama's own `/api/chat`.

use serde_json::{Value, json};

use super::chat_completions::chat_transcript;
use super::*;
use crate::reply::{INPUT_TOKENS, OUTPUT_TOKENS, Stop};

pub struct Ollama;

impl Dialect for Ollama {
    fn profile(&self) -> Profile {
        Profile {
            provider: "ollama",
            model: "scripted:latest",
            url_variable: "OLLAMA_HOST",
            key_variable: None,
            base_path: "",
            endpoint: "/api/chat",
            content_type: "application/x-ndjson",
        }
    }

    /// A model with `embed` in its name cannot chat, and the later ones are the larger.
    fn listing(&self, request: &Received, models: &[String]) -> Option<Value> {
        match request.path.as_str() {
            "/api/tags" => {
                let tags =
                    (1..).zip(models).map(|(size, name)| json!({"name": name, "size": size}));
                Some(json!({"models": tags.collect::<Value>()}))
            }
            "/api/show" if self.model(request).contains("embed") => {
                Some(json!({"capabilities": ["embedding"]}))
            }
            "/api/show" => Some(json!({
                "capabilities": ["completion", "tools"],
                "model_info": {"general.architecture": "llama", "llama.context_length": 8192},
            })),
            _ => None,
        }
    }

    fn transcript(&self, body: &Value) -> Transcript {
        chat_transcript(body, "/function/name", "tool_name")
    }

    fn check(&self, request: &Received) -> Result<(), String> {
        let body = &request.body;
        require(
            body["think"].is_null() || body["think"] == false,
            format!("{} does not support thinking", body["model"]),
        )?;
        // The real server accepts such a request and silently drops what does not fit.
        require(
            body["options"]["num_ctx"].is_u64() && body["truncate"] == false,
            "set options.num_ctx and truncate: false",
        )?;
        let mut calls =
            list(&body["messages"]).iter().flat_map(|message| list(&message["tool_calls"]));
        require(
            calls.all(|call| call["function"]["arguments"].is_object()),
            "json: cannot unmarshal tool call arguments into a map",
        )
    }

    fn error(&self, fault: &Fault) -> (u16, Value) {
        let (status, message) = match fault {
            Fault::WrongKey(_) => (401, "unauthorized".into()),
            Fault::UnknownModel(model) => (404, format!("model '{model}' not found")),
            Fault::TooLong { .. } => (400, "the input length exceeds the context length".into()),
            Fault::Invalid(message) => (400, message.clone()),
        };
        (status, json!({"error": message}))
    }

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames {
        let chunk = |content: &str| {
            json!({
                "model": exchange.request.body["model"], "created_at": "2026-01-01T00:00:00Z",
                "message": {"role": "assistant", "content": content}, "done": false,
            })
        };
        let line = |value: Value| format!("{value}\n");
        let through_text = fragments(&reply.text).iter().map(|text| line(chunk(text))).collect();

        let mut rest = Vec::new();
        for call in &reply.calls {
            let mut calling = chunk("");
            calling["message"]["tool_calls"] =
                json!([{"function": {"name": call.name, "arguments": call.parsed_arguments()}}]);
            rest.push(line(calling));
        }
        let mut last = chunk("");
        last["done"] = true.into();
        last["done_reason"] = json!(match reply.stop {
            Stop::TokenLimit => "length",
            Stop::Other(reason) => reason,
            _ => "stop",
        });
        last["prompt_eval_count"] = INPUT_TOKENS.into();
        last["eval_count"] = OUTPUT_TOKENS.into();
        rest.push(line(last));
        Frames { through_text, rest }
    }

    fn overloaded_frame(&self) -> String {
        format!("{}\n", json!({"error": "Overloaded"}))
    }
}
