//! Gemini's `streamGenerateContent`.

use serde_json::{Value, json};

use super::*;
use crate::reply::{CACHED_TOKENS, INPUT_TOKENS, OUTPUT_TOKENS, Stop};

/// What Google documents as the signature of a call that another model made.
const PLACEHOLDER_SIGNATURE: &str = "skip_thought_signature_validator";

pub struct Gemini;

impl Dialect for Gemini {
    fn profile(&self) -> Profile {
        Profile {
            provider: "gemini",
            model: "gemini-3.8-flash",
            url_variable: "GEMINI_BASE_URL",
            key_variable: Some("GEMINI_API_KEY"),
            base_path: "",
            endpoint: ":streamGenerateContent?alt=sse",
            content_type: "text/event-stream",
        }
    }

    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        request.header("x-goog-api-key")
    }

    fn model<'a>(&self, request: &'a Received) -> &'a str {
        let name =
            request.path.strip_prefix("/v1beta/models/").and_then(|rest| rest.split(':').next());
        name.unwrap_or(&request.path)
    }

    fn transcript(&self, body: &Value) -> Transcript {
        let mut entries = Vec::new();
        for content in list(&body["contents"]) {
            let parts = &content["parts"];
            if content["role"] == "model" {
                entries
                    .push(Entry::Assistant { call_ids: strings_at(parts, "/functionCall/name") });
                continue;
            }
            for part in list(parts) {
                if let Some(result) = part.get("functionResponse") {
                    entries.push(result_entry(result));
                } else if let Some(text) = part["text"].as_str() {
                    entries.push(Entry::User(text.into()));
                }
            }
        }
        Transcript {
            system: text_of(&body["systemInstruction"]["parts"]),
            tool_names: strings_at(&body["tools"][0]["functionDeclarations"], "/name"),
            entries,
        }
    }

    fn check(&self, request: &Received) -> Result<(), String> {
        let body = &request.body;
        let declarations = &body["tools"][0]["functionDeclarations"];
        require(
            !declarations.to_string().contains(r#""$schema":"#),
            r#"Invalid JSON payload received. Unknown name "$schema": Cannot find field."#,
        )?;
        require(
            declarations.is_null() || !searches(body),
            "Built-in tools and Function Calling cannot be combined in the same request.",
        )?;
        require(
            !declarations.is_null() || body["toolConfig"].is_null(),
            "Function calling config is set without function_declarations.",
        )?;
        for content in list(&body["contents"]) {
            let parts = list(&content["parts"]);
            require(!parts.is_empty(), "contents.parts must not be empty.")?;
            let Some(first_call) = parts.iter().find(|part| part["functionCall"].is_object())
            else {
                continue;
            };
            let signature = first_call["thoughtSignature"]
                .as_str()
                .ok_or("Function call is missing a thought_signature in functionCall parts.")?;
            let expected = signature_of(string(&first_call["functionCall"]["name"]));
            require(
                signature == expected || signature == PLACEHOLDER_SIGNATURE,
                "Corrupted thought signature.",
            )?;
        }
        Ok(())
    }

    fn error(&self, fault: &Fault) -> (u16, Value) {
        let message = match fault {
            Fault::WrongKey(_) => "API key not valid. Please pass a valid API key.".into(),
            Fault::UnknownModel(model) => {
                let message = format!("models/{model} is not found for API version v1beta.");
                return (404, error_body(404, "NOT_FOUND", &message));
            }
            Fault::TooLong { tokens, limit } => format!(
                "The input token count ({tokens}) exceeds the maximum number of tokens allowed ({limit})."
            ),
            Fault::Invalid(message) => message.clone(),
        };
        (400, error_body(400, "INVALID_ARGUMENT", &message))
    }

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames {
        let chunk = |parts: Value| {
            json!({
                "candidates": [{"index": 0, "content": {"role": "model", "parts": parts}}],
                "modelVersion": self.model(exchange.request),
                "responseId": format!("response-{}", exchange.serial),
            })
        };
        let texts = fragments(&reply.text).into_iter();
        let through_text = texts.map(|text| data_frame(&chunk(json!([{"text": text}])))).collect();

        let mut parts: Vec<Value> = (reply.calls.iter())
            .map(|call| json!({"functionCall": {"name": call.name, "args": call.parsed_arguments()}}))
            .collect();
        match reply.calls.first() {
            Some(call) => parts[0]["thoughtSignature"] = signature_of(call.name.as_str()).into(),
            None => parts.push(json!({"text": ""})),
        }
        let mut last = chunk(parts.into());
        last["candidates"][0]["finishReason"] = json!(match reply.stop {
            Stop::TokenLimit => "MAX_TOKENS",
            Stop::Refusal => "SAFETY",
            Stop::Other(reason) => reason,
            Stop::MalformedCall => "MALFORMED_FUNCTION_CALL",
            Stop::Complete | Stop::Pause => "STOP",
        });
        if searches(&exchange.request.body) {
            let source = json!({"web": {"uri": "https://example.com/source", "title": "A source"}});
            last["candidates"][0]["groundingMetadata"] = json!({"groundingChunks": [source]});
        }
        last["usageMetadata"] = json!({
            "promptTokenCount": INPUT_TOKENS,
            "cachedContentTokenCount": CACHED_TOKENS,
            "candidatesTokenCount": OUTPUT_TOKENS - 10,
            "thoughtsTokenCount": 10,
            "totalTokenCount": INPUT_TOKENS + OUTPUT_TOKENS,
        });
        Frames { through_text, rest: vec![data_frame(&last)] }
    }

    fn overloaded_frame(&self) -> String {
        data_frame(&error_body(503, "UNAVAILABLE", "Overloaded"))
    }
}

/// A result may be wrapped in an object of one field, to tell output from an error.
fn result_entry(result: &Value) -> Entry {
    let response = &result["response"];
    let wrapped = ["result", "output", "error"].iter().find_map(|field| response.get(field));
    match wrapped {
        Some(text @ Value::String(_)) => Entry::result(&result["name"], text),
        other => Entry::Result {
            id: string(&result["name"]).into(),
            content: other.unwrap_or(response).clone(),
        },
    }
}

fn searches(body: &Value) -> bool {
    list(&body["tools"]).iter().any(|tool| tool["googleSearch"].is_object())
}

fn error_body(code: u16, status: &str, message: &str) -> Value {
    json!({"error": {"code": code, "message": message, "status": status}})
}
