//! Our conversation as rig's, which then fits ids and signatures to the model that receives it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use rig_core::message::{
    self as rig, AssistantContent, CallId, ImageMediaType, MimeType, ToolFunction, ToolName,
    ToolResultContent, UserContent,
};
use serde::Deserialize;

use crate::{AssistantMessage, Image, Message, ToolResult};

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
