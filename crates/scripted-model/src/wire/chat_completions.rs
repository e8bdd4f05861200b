//! OpenAI's Chat Completions, which compatible servers and OpenRouter speak too.

use serde_json::{Value, json};

use super::*;
use crate::reply::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Stop};

pub struct ChatCompletions;

impl Dialect for ChatCompletions {
    fn profile(&self) -> Profile {
        Profile {
            provider: "compatible",
            model: "scripted",
            url_variable: "GIRB_BASE_URL",
            key_variable: Some("GIRB_API_KEY"),
            base_path: "/v1",
            endpoint: "/v1/chat/completions",
            content_type: "text/event-stream",
        }
    }

    fn listing(&self, request: &Received, models: &[String]) -> Option<Value> {
        let data: Value = models.iter().map(|id| json!({"id": id, "object": "model"})).collect();
        request.path.ends_with("/v1/models").then(|| json!({"object": "list", "data": data}))
    }

    fn transcript(&self, body: &Value) -> Transcript {
        chat_transcript(body, "/id", "tool_call_id")
    }

    fn check(&self, request: &Received) -> Result<(), String> {
        let body = &request.body;
        check_temperature(body)?;
        require(body["tools"] != json!([]), "Invalid 'tools': empty array.")?;
        require(
            body["tool_choice"].is_null() || body["tools"].is_array(),
            "'tool_choice' is only allowed when 'tools' are specified.",
        )?;
        for message in list(&body["messages"]) {
            let calls = list(&message["tool_calls"]);
            require(message["tool_calls"] != json!([]), "Invalid 'tool_calls': empty array.")?;
            require(
                !message["content"].is_null() || !calls.is_empty(),
                "Invalid value for 'content': expected a string, got null.",
            )?;
            for call in calls {
                require(string(&call["id"]).len() <= 40, "Invalid 'id': string too long.")?;
                require(
                    call["function"]["arguments"].is_string(),
                    "'arguments' must be a string.",
                )?;
            }
        }
        Ok(())
    }

    fn error(&self, fault: &Fault) -> (u16, Value) {
        openai_error(fault)
    }

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames {
        let chunk = |choices: Value, usage: Value| {
            data_frame(&json!({
                "id": format!("chatcmpl-{}", exchange.serial), "object": "chat.completion.chunk",
                "created": 1, "model": exchange.request.body["model"],
                "choices": choices, "usage": usage,
            }))
        };
        let delta = |delta: Value, finish: Option<&str>| {
            chunk(json!([{"index": 0, "delta": delta, "finish_reason": finish}]), Value::Null)
        };
        let mut through_text = vec![delta(json!({"role": "assistant", "content": ""}), None)];
        through_text.extend(
            fragments(&reply.text).iter().map(|text| delta(json!({"content": text}), None)),
        );

        let mut rest = Vec::new();
        for (index, call) in reply.calls.iter().enumerate() {
            let opening = json!({
                "index": index, "id": format!("call_{}_{index}", exchange.serial),
                "type": "function", "function": {"name": call.name, "arguments": ""},
            });
            rest.push(delta(json!({"tool_calls": [opening]}), None));
            for text in fragments(&call.arguments) {
                let more = json!({"index": index, "function": {"arguments": text}});
                rest.push(delta(json!({"tool_calls": [more]}), None));
            }
        }
        let finish = match reply.stop {
            Stop::TokenLimit => "length",
            Stop::Refusal => "content_filter",
            Stop::Other(reason) => reason,
            _ if reply.calls.is_empty() => "stop",
            _ => "tool_calls",
        };
        rest.push(delta(json!({}), Some(finish)));
        let usage = json!({
            "prompt_tokens": INPUT_TOKENS,
            "prompt_tokens_details": {"cached_tokens": CACHED_TOKENS},
            "completion_tokens": OUTPUT_TOKENS,
            "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        rest.extend([chunk(json!([]), usage), "data: [DONE]\n\n".into()]);
        Frames { through_text, rest }
    }

    fn overloaded_frame(&self) -> String {
        data_frame(
            &json!({"error": {"message": "Overloaded", "type": "server_error", "code": null}}),
        )
    }
}

/// Reads the message list that Ollama shares, given where a call and its result name each other.
pub fn chat_transcript(body: &Value, call_pointer: &str, result_field: &str) -> Transcript {
    let tool_names = strings_at(&body["tools"], "/function/name");
    let mut transcript = Transcript { tool_names, ..Transcript::default() };
    for message in list(&body["messages"]) {
        let content = &message["content"];
        match string(&message["role"]) {
            "system" | "developer" => transcript.system += &text_of(content),
            "user" => transcript.entries.push(Entry::User(text_of(content))),
            "tool" => transcript.entries.push(Entry::result(&message[result_field], content)),
            _ => {
                let call_ids = strings_at(&message["tool_calls"], call_pointer);
                transcript.entries.push(Entry::Assistant { call_ids });
            }
        }
    }
    transcript
}

pub fn check_temperature(body: &Value) -> Result<(), String> {
    let model = string(&body["model"]);
    let reasons = ["gpt-5", "gpt-6", "o3", "o4"].iter().any(|family| model.starts_with(family));
    require(
        !reasons || body["temperature"].is_null(),
        "Unsupported parameter: 'temperature' is not supported with this model.",
    )
}

pub fn openai_error(fault: &Fault) -> (u16, Value) {
    let (status, code, message) = match fault {
        Fault::WrongKey(key) => {
            (401, Some("invalid_api_key"), format!("Incorrect API key provided: {key}."))
        }
        Fault::UnknownModel(model) => (
            404,
            Some("model_not_found"),
            format!("The model `{model}` does not exist or you do not have access to it."),
        ),
        Fault::TooLong { tokens, limit } => (
            400,
            Some("context_length_exceeded"),
            format!(
                "This model's maximum context length is {limit} tokens. \
                 However, your messages resulted in {tokens} tokens."
            ),
        ),
        Fault::Invalid(message) => (400, None, message.clone()),
    };
    let kind = "invalid_request_error";
    (status, json!({"error": {"message": message, "type": kind, "param": null, "code": code}}))
}
