//! A conversation in a form that belongs to no provider, so it can be saved and resumed with another.

use girb_safety::Redactor;
use girb_safety::gate::Redactable;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        images: Vec<Image>,
    },
    Assistant(AssistantMessage),
    /// One result for each call of the assistant message just before, in the same order.
    Tool {
        results: Vec<ToolResult>,
    },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }
}

/// Signatures stay exact, and so do images, which are checked as they are read.
impl Redactable for Message {
    fn redact(&mut self, redactor: &Redactor) {
        match self {
            Message::User { text, .. } => text.redact(redactor),
            Message::Tool { results } => {
                results.iter_mut().for_each(|result| result.content.redact(redactor));
            }
            Message::Assistant(message) => {
                message.text.redact(redactor);
                message.calls.iter_mut().for_each(|call| call.arguments.redact(redactor));
                let replay = message.replay.take();
                message.replay = replay.and_then(|it| it.edited(&|part| part.redact(redactor)));
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct AssistantMessage {
    pub text: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<ToolCall>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replay: Option<Replay>,
}

/// What a provider needs back unchanged: thinking blocks, signatures, reasoning items.
///
/// It is sent only to the model that made it. A message stays valid without it, and compaction
/// removes it, because newer models tie their thinking to the history before it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Replay {
    /// `provider/name`.
    pub model: String,
    pub data: Value,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    /// Never empty, and unique within its message.
    pub id: String,
    pub name: String,
    /// An object, or a string holding the raw text when the model sent something that is not JSON.
    pub arguments: Value,
    /// A Ruby provider's own data, which goes back to it unchanged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub metadata: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub id: String,
    pub name: String,
    /// Always a JSON object.
    pub content: Value,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_error: bool,
}
