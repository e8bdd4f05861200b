//! OpenAI's Responses API, for a client that stores nothing on the server.

use serde_json::{Value, json};

use super::chat_completions::{check_temperature, openai_error};
use super::*;
use crate::reply::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Stop};

pub struct Responses;

impl Dialect for Responses {
    fn profile(&self) -> Profile {
        Profile {
            provider: "openai",
            model: "gpt-6.1-sol",
            url_variable: "OPENAI_BASE_URL",
            key_variable: Some("OPENAI_API_KEY"),
            base_path: "/v1",
            endpoint: "/v1/responses",
            content_type: "text/event-stream",
        }
    }

    fn other_endpoint(&self, request: &Received) -> (u16, String) {
        if !request.path.ends_with("/chat/completions") || list(&request.body["tools"]).is_empty() {
            return not_found();
        }
        let message =
            "Function tools with reasoning_effort are not supported here. Use /v1/responses.";
        (400, json!({"error": {"message": message, "type": "invalid_request_error"}}).to_string())
    }

    fn transcript(&self, body: &Value) -> Transcript {
        let mut entries = Vec::new();
        for item in list(&body["input"]) {
            if item["role"] == "user" {
                entries.push(Entry::User(text_of(&item["content"])));
            } else if item["type"] == "function_call_output" {
                entries.push(Entry::result(&item["call_id"], &item["output"]));
            } else {
                // One turn of the model is a run of items.
                let id = item["call_id"].as_str().map(String::from);
                match entries.last_mut() {
                    Some(Entry::Assistant { call_ids }) => call_ids.extend(id),
                    _ => entries.push(Entry::Assistant { call_ids: Vec::from_iter(id) }),
                }
            }
        }
        let system = string(&body["instructions"]).into();
        Transcript { system, tool_names: strings_at(&body["tools"], "/name"), entries }
    }

    fn check(&self, request: &Received) -> Result<(), String> {
        check_temperature(&request.body)?;
        let input = list(&request.body["input"]);
        for (index, item) in input.iter().enumerate() {
            let id = string(&item["id"]);
            if item["type"] == "reasoning" {
                require(
                    item["encrypted_content"].is_string(),
                    format!("Item with id '{id}' not found. Items are not persisted."),
                )?;
                require(
                    item["encrypted_content"] == signature_of(id),
                    format!("The encrypted content for item {id} could not be verified."),
                )?;
                require(
                    input.get(index + 1).is_some_and(|next| next["role"] != "user"),
                    format!("Item '{id}' of type 'reasoning' lacks its required following item."),
                )?;
            } else if item["type"] == "function_call" {
                require(string(&item["call_id"]).len() <= 64, "Invalid 'call_id': too long.")?;
                require(item["arguments"].is_string(), "'arguments' must be a string.")?;
                require(
                    id.is_empty() || id.starts_with("fc"),
                    "Expected an ID that begins with 'fc'.",
                )?;
            }
        }
        Ok(())
    }

    fn error(&self, fault: &Fault) -> (u16, Value) {
        openai_error(fault)
    }

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames {
        let serial = exchange.serial;
        let mut response = json!({
            "id": format!("resp_{serial}"), "object": "response", "created_at": 1,
            "model": exchange.request.body["model"], "status": "in_progress", "output": [],
        });
        let mut output = Output::default();
        output.frames.push(event_frame(json!({"type": "response.created", "response": response})));

        let id = format!("rs_{serial}");
        let mut reasoning = json!({"type": "reasoning", "id": id, "summary": []});
        if list(&exchange.request.body["include"]).contains(&json!("reasoning.encrypted_content")) {
            reasoning["encrypted_content"] = signature_of(id.as_str()).into();
        }
        output.open(reasoning.clone());
        output.close(reasoning);

        let mut message = json!({
            "type": "message", "id": format!("msg_{serial}"), "role": "assistant", "content": [],
            "phase": if reply.calls.is_empty() { "final_answer" } else { "commentary" },
        });
        let refuses = reply.stop == Stop::Refusal;
        let (kind, text) =
            if refuses { ("refusal", REFUSAL) } else { ("output_text", &*reply.text) };
        let part = |text: &str| match refuses {
            true => json!({"type": kind, "refusal": text}),
            false => json!({"type": kind, "text": text, "annotations": []}),
        };
        if !text.is_empty() {
            output.open(message.clone());
            output.emit(json!({
                "type": "response.content_part.added",
                "item_id": message["id"], "content_index": 0, "part": part(""),
            }));
            output.deltas(kind, &message, text);
        }
        let through_text = std::mem::take(&mut output.frames);
        if !text.is_empty() {
            message["content"] = json!([part(text)]);
            message["status"] = "completed".into();
            output.close(message);
        }

        for (index, call) in reply.calls.iter().enumerate() {
            let mut item = json!({
                "type": "function_call", "id": format!("fc_{serial}_{index}"), "name": call.name,
                "call_id": format!("call_{serial}_{index}"), "arguments": "",
            });
            output.open(item.clone());
            output.deltas("function_call_arguments", &item, &call.arguments);
            item["arguments"] = call.arguments.as_str().into();
            output.close(item);
        }

        let shortfall = match reply.stop {
            Stop::TokenLimit => Some("max_output_tokens"),
            Stop::Other(reason) => Some(reason),
            _ => None,
        };
        let status = if shortfall.is_some() { "incomplete" } else { "completed" };
        if let Some(reason) = shortfall {
            response["incomplete_details"] = json!({"reason": reason});
        }
        response["status"] = status.into();
        response["output"] = output.items.into();
        response["usage"] = json!({
            "input_tokens": INPUT_TOKENS,
            "input_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        let end = json!({"type": format!("response.{status}"), "response": response});
        output.frames.push(event_frame(end));
        Frames { through_text, rest: output.frames }
    }

    fn overloaded_frame(&self) -> String {
        let error = json!({"code": "server_error", "message": "Overloaded"});
        let response = json!({"id": "resp_0", "status": "failed", "output": [], "error": error});
        event_frame(json!({"type": "response.failed", "response": response}))
    }
}

const REFUSAL: &str = "I can't help with that.";

#[derive(Default)]
struct Output {
    frames: Vec<String>,
    items: Vec<Value>,
}

impl Output {
    fn open(&mut self, item: Value) {
        self.emit(json!({"type": "response.output_item.added", "item": item}));
    }

    fn deltas(&mut self, kind: &str, item: &Value, text: &str) {
        for delta in fragments(text) {
            self.emit(json!({
                "type": format!("response.{kind}.delta"),
                "item_id": item["id"], "content_index": 0, "delta": delta,
            }));
        }
    }

    fn close(&mut self, item: Value) {
        self.emit(json!({"type": "response.output_item.done", "item": item}));
        self.items.push(item);
    }

    fn emit(&mut self, mut event: Value) {
        event["output_index"] = self.items.len().into();
        self.frames.push(event_frame(event));
    }
}
