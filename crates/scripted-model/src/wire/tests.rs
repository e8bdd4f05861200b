//! Each rule rejects a request that differs from an accepted one in that rule alone.

use std::time::Instant;

use serde_json::{Value, json};

use super::*;

fn accepted(wire: Wire) -> Value {
    let user = json!({"role": "user", "content": "why?"});
    match wire {
        Wire::ChatCompletions => json!({"model": "gpt-5", "messages": [
            user,
            {"role": "assistant", "tool_calls": [{"id": "a", "function": {"arguments": "{}"}}]},
            {"role": "tool", "tool_call_id": "a", "content": "1"},
        ]}),
        Wire::Responses => json!({"model": "gpt-5", "input": [
            user,
            {"type": "reasoning", "id": "rs_1", "encrypted_content": signature_of("rs_1")},
            {"type": "function_call", "call_id": "a", "arguments": "{}"},
            {"type": "function_call_output", "call_id": "a", "output": "1"},
        ]}),
        Wire::Anthropic => {
            let signature =
                format!("{}.{}", signature_of("Hm."), signature_of(["why?"].as_slice()));
            json!({"model": "claude-opus-5", "max_tokens": 9, "messages": [
                user,
                {"role": "assistant", "content": [
                    {"type": "thinking", "thinking": "Hm.", "signature": signature},
                    {"type": "text", "text": "Looking."},
                    {"type": "tool_use", "id": "a", "input": {}},
                ]},
                {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a"}]},
            ]})
        }
        Wire::Gemini => json!({"tools": [{"functionDeclarations": [{"name": "f"}]}], "contents": [
            {"role": "model", "parts": [{"functionCall": {"name": "f"}, "thoughtSignature": signature_of("f")}]},
            {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": {}}}]},
        ]}),
        Wire::Ollama => json!({"options": {"num_ctx": 9}, "truncate": false, "messages": [user]}),
    }
}

fn verdict(wire: Wire, body: Value) -> Result<(), String> {
    let headers = [("anthropic-version".into(), "2023-06-01".into())].into();
    let (path, arrived) = (String::new(), Instant::now());
    check(&Received { wire, path, headers, body, bytes: 0, arrived, rejection: None })
}

#[test]
fn each_rule_rejects_its_own_fault() {
    use Wire::*;
    let faults = [
        (ChatCompletions, "/messages/2", "tool_call_id", json!("b"), "follows no such call"),
        (ChatCompletions, "/messages/2", "role", json!("user"), "without a result"),
        (ChatCompletions, "", "temperature", json!(0.5), "'temperature'"),
        (ChatCompletions, "", "tool_choice", json!("none"), "'tool_choice'"),
        (ChatCompletions, "", "tools", json!([{"function": {"name": "ok?"}}]), "invalid tool name"),
        (Responses, "/input/3", "call_id", json!("b"), "follows no such call"),
        (Responses, "/input/1", "encrypted_content", Value::Null, "not persisted"),
        (Responses, "/input/1", "encrypted_content", json!("other"), "could not be verified"),
        (Anthropic, "", "max_tokens", Value::Null, "max_tokens"),
        (Anthropic, "", "temperature", json!(0.5), "`temperature`"),
        (Anthropic, "/messages/1/content/1", "text", json!(" "), "non-empty"),
        (Anthropic, "/messages/1/content/0", "thinking", json!("Edited."), "`signature`"),
        (Anthropic, "/messages/0", "content", json!("A summary."), "`signature`"),
        (Anthropic, "/messages/2", "content", json!("and?"), "without a result"),
        (
            Gemini,
            "/contents/0/parts/0",
            "thoughtSignature",
            Value::Null,
            "missing a thought_signature",
        ),
        (Gemini, "/contents/0/parts/0", "thoughtSignature", json!("other"), "Corrupted"),
        (
            Gemini,
            "/tools/0/functionDeclarations/0",
            "parametersJsonSchema",
            json!({"$schema": ""}),
            "$schema",
        ),
        (Gemini, "/tools/0", "googleSearch", json!({}), "cannot be combined"),
        (Ollama, "", "truncate", Value::Null, "truncate"),
    ];
    for (wire, parent, field, value, words) in faults {
        let mut body = accepted(wire);
        assert_eq!(verdict(wire, body.clone()), Ok(()), "{wire:?}");
        body.pointer_mut(parent).unwrap()[field] = value;
        let rejection = verdict(wire, body).expect_err(words);
        assert!(rejection.contains(words), "{wire:?}: {rejection}");
    }
}
