//! rig's response as our reply.

use std::collections::HashSet;

use rig_core::completion::{CompletionResponse, FinishReason};
use rig_core::message::{self as rig, AssistantContent, CallId};
use serde_json::Value;

use crate::{AssistantMessage, Finish, Replay, Reply, ToolCall, Usage, rig_messages};

/// What compatible servers say in place of `stop` and `tool_calls`.
const NORMAL_ENDS: [&str; 12] = [
    "STOP",
    "END",
    "EOS",
    "EOS_TOKEN",
    "END_TURN",
    "STOP_SEQUENCE",
    "COMPLETE",
    "COMPLETED",
    "TOOL_CALL",
    "TOOL_CALLS",
    "TOOL_USE",
    "FUNCTION_CALL",
];

pub fn convert(mut response: CompletionResponse, model: String) -> Reply {
    let finish = finish(&response);
    match finish {
        Finish::Complete => {}
        Finish::Truncated => drop_cut_call(&mut response.choice),
        Finish::Refused(_) | Finish::Unfinished(_) | Finish::MalformedCall => {
            response.choice.retain(|block| !matches!(block, AssistantContent::ToolCall(_)));
        }
    }
    make_ids_unique(&mut response.choice);

    let mut message = AssistantMessage {
        text: rig_messages::text_of(&response.choice),
        calls: response.tool_calls().map(tool_call).collect(),
        replay: None,
    };
    // Providers refuse their own thinking back when nothing whole follows it.
    if finish == Finish::Complete && response.choice.iter().any(AssistantContent::is_answer) {
        let turn = response.head().with_content(response.choice);
        message.replay = serde_json::to_value(turn).ok().map(|data| Replay { model, data });
    }
    let usage = Usage {
        input_tokens: response.usage.input_tokens.unwrap_or(0),
        cached_tokens: response.usage.cached_input_tokens.unwrap_or(0),
        output_tokens: response.usage.output_tokens.unwrap_or(0),
        cost_usd: response.usage.cost.map(|cost| cost.total),
    };
    Reply { message, finish, usage }
}

fn finish(response: &CompletionResponse) -> Finish {
    let refused =
        |fallback: &str| Finish::Refused(response.error.clone().unwrap_or(fallback.into()));
    match response.finish_reason() {
        Some(FinishReason::Length) => Finish::Truncated,
        Some(FinishReason::ContentFilter) => {
            refused("the provider's content filter stopped the reply")
        }
        Some(FinishReason::Other(reason)) => match reason.to_uppercase().as_str() {
            "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" => Finish::MalformedCall,
            "RECITATION" | "LANGUAGE" | "OTHER" => refused(&reason),
            word if NORMAL_ENDS.contains(&word) => Finish::Complete,
            _ => Finish::Unfinished(reason.clone()),
        },
        _ => openai_refusal(&response.raw)
            .map_or(Finish::Complete, |text| Finish::Refused(text.into())),
    }
}

/// OpenAI ends a refusal as it does an answer, and marks only its text.
fn openai_refusal(raw: &Value) -> Option<&str> {
    let items = raw["output"].as_array().into_iter().flatten();
    let mut places = items.map(|item| &item["content"][0]).chain([&raw["choices"][0]["message"]]);
    places.find_map(|place| place["refusal"].as_str().filter(|text| !text.is_empty()))
}

/// A call that was cut before its first argument looks like a call without any.
fn drop_cut_call(content: &mut Vec<AssistantContent>) {
    content.pop_if(|block| {
        matches!(block, AssistantContent::ToolCall(call)
            if call.function.invalid_arguments.is_some() || call.function.arguments.is_empty())
    });
}

/// Some compatible servers give every call the same id.
fn make_ids_unique(content: &mut [AssistantContent]) {
    let mut seen = HashSet::new();
    for block in content {
        if let AssistantContent::ToolCall(call) = block
            && !seen.insert(call.id.clone())
        {
            call.id = CallId::Local(rig::LocalCallId::new());
        }
    }
}

fn tool_call(call: &rig::ToolCall) -> ToolCall {
    // rig salvages what it can of broken arguments, but half of a piece of code must never run.
    let raw = call.function.invalid_arguments.clone();
    ToolCall {
        id: call.id.wire().into(),
        name: call.function.name.as_str().into(),
        arguments: raw.map_or_else(|| call.function.arguments_value(), Value::String),
        metadata: None,
    }
}
