//! Our conversation as rig's, which then fits ids and signatures to the model that receives it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rig_core::message::{
    self as rig, AssistantContent, CallId, ImageMediaType, MimeType, ToolFunction, ToolName,
    ToolResultContent, UserContent,
};
use serde::Deserialize;
use serde_json::Value;

use crate::{AssistantMessage, Image, Message, Replay, ToolResult};

/// Parts of the names of fields that only the provider can read.
const SEALED_FIELDS: [&str; 3] = ["ignature", "encrypted", "fingerprint"];

/// Only turns made by `replaying_model` keep their thinking and signatures.
pub fn convert(
    messages: &[Message],
    replaying_model: Option<&str>,
) -> Result<Vec<rig::Message>, String> {
    let mut history = Vec::with_capacity(messages.len());
    for message in messages {
        let converted = match message {
            Message::User { text, images } => user(text, images)?,
            Message::Assistant(message) => {
                let replayed = replaying_model.and_then(|model| replay(message, model));
                rig::Message::Assistant(replayed.map_or_else(|| rebuild(message), Ok)?)
            }
            Message::Tool { results } => {
                let content = results.iter().map(|result| tool_result(result, history.last()));
                rig::Message::User { content: content.collect::<Result<_, _>>()? }
            }
        };
        let is_empty = match &converted {
            rig::Message::User { content } => content.is_empty(),
            rig::Message::Assistant(turn) => turn.content.is_empty(),
            rig::Message::System { .. } => false,
        };
        if !is_empty {
            history.push(converted);
        }
    }
    Ok(history)
}

fn user(text: &str, images: &[Image]) -> Result<rig::Message, String> {
    let mut content = Vec::new();
    for image in images {
        let media_type = ImageMediaType::from_mime_type(&image.media_type)
            .ok_or_else(|| format!("{} is not a known image type", image.media_type))?;
        content.push(UserContent::image_base64(&*image.base64, Some(media_type), None));
    }
    if !text.trim().is_empty() {
        content.push(UserContent::text(text));
    }
    Ok(rig::Message::User { content })
}

/// The turn as the provider sent it, unless the message has been edited since.
fn replay(message: &AssistantMessage, model: &str) -> Option<rig::AssistantMessage> {
    let replay = message.replay.as_ref().filter(|replay| replay.model == model)?;
    let turn = rig::AssistantMessage::deserialize(&replay.data).ok()?;
    let ids = turn.tool_calls().map(|call| call.id.wire());
    let same_calls = ids.eq(message.calls.iter().map(|call| call.id.as_str()));
    (same_calls && text_of(&turn.content) == message.text).then_some(turn)
}

impl Replay {
    /// Applies `edit` to whatever can be read, and to no signature.
    ///
    /// `None` if that changes the model's thinking, as its signature would no longer match.
    pub fn edited(mut self, edit: &dyn Fn(&mut Value)) -> Option<Replay> {
        for block in self.data.get_mut("content")?.as_array_mut()? {
            let before = block.clone();
            edit_readable(block, edit);
            if block["type"] == "reasoning" && *block != before {
                return None;
            }
        }
        Some(self)
    }
}

fn edit_readable(value: &mut Value, edit: &dyn Fn(&mut Value)) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| edit_readable(item, edit)),
        Value::Object(fields) => {
            for (name, field) in fields {
                match name.as_str() {
                    "arguments" | "args" | "input" => edit_arguments(field, edit),
                    "id" | "call_id" | "data" => {}
                    _ if SEALED_FIELDS.iter().any(|part| name.contains(part)) => {}
                    _ => edit_readable(field, edit),
                }
            }
        }
        _ => edit(value),
    }
}

/// Some providers send them as JSON inside a string.
fn edit_arguments(arguments: &mut Value, edit: &dyn Fn(&mut Value)) {
    let Some(parsed) = arguments.as_str().and_then(|text| text.parse::<Value>().ok()) else {
        return edit(arguments);
    };
    let mut edited = parsed.clone();
    edit(&mut edited);
    if edited != parsed {
        *arguments = edited.to_string().into();
    }
}

fn rebuild(message: &AssistantMessage) -> Result<rig::AssistantMessage, String> {
    let mut content = Vec::new();
    if !message.text.trim().is_empty() {
        content.push(AssistantContent::text(&*message.text));
    }
    for call in &message.calls {
        let function = ToolFunction::new(tool_name(&call.name)?, call.arguments.clone());
        content.push(AssistantContent::ToolCall(rig::ToolCall::new(call_id(&call.id), function)));
    }
    Ok(rig::AssistantMessage::new(content))
}

fn tool_result(
    result: &ToolResult,
    previous: Option<&rig::Message>,
) -> Result<UserContent, String> {
    // A replayed call may have an id that rig made up, which equals no id from the wire.
    let answered = match previous {
        Some(rig::Message::Assistant(turn)) => {
            turn.tool_calls().find(|call| call.id.wire() == result.id)
        }
        _ => None,
    };
    Ok(UserContent::ToolResult(rig::ToolResult {
        call: answered.map_or_else(|| call_id(&result.id), |call| call.id.clone()),
        name: tool_name(&result.name)?,
        content: vec![ToolResultContent::Json { value: result.content.clone() }],
        is_error: result.is_error,
    }))
}

/// OpenAI takes ids of 40 characters at most, and rig does not know which servers forward to it.
fn call_id(id: &str) -> CallId {
    if id.len() <= 40 {
        return CallId::from_wire(id);
    }
    let digest = BuildHasherDefault::<DefaultHasher>::default().hash_one(id);
    CallId::from_wire(format!("call_{digest:x}"))
}

pub fn tool_name(name: &str) -> Result<ToolName, String> {
    ToolName::new(name).map_err(|error| error.to_string())
}

pub fn text_of(content: &[AssistantContent]) -> String {
    let texts = content.iter().filter_map(|block| match block {
        AssistantContent::Text(block) => Some(block.text.as_str()),
        _ => None,
    });
    texts.collect()
}
