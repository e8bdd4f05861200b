//! What each provider's server reads, checks and writes.

mod anthropic;
mod chat_completions;
mod gemini;
mod ollama;
mod received;
mod responses;
#[cfg(test)]
mod tests;

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

pub use self::received::Received;
use crate::reply::Reply;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

impl Wire {
    pub const ALL: [Self; 5] =
        [Self::ChatCompletions, Self::Responses, Self::Anthropic, Self::Gemini, Self::Ollama];

    /// The model that a server of this wire starts with, without its provider.
    pub fn model(self) -> &'static str {
        self.dialect().profile().model
    }

    pub(crate) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::ChatCompletions => &chat_completions::ChatCompletions,
            Self::Responses => &responses::Responses,
            Self::Anthropic => &anthropic::Anthropic,
            Self::Gemini => &gemini::Gemini,
            Self::Ollama => &ollama::Ollama,
        }
    }
}

pub(crate) trait Dialect {
    fn profile(&self) -> Profile;

    fn key<'a>(&self, request: &'a Received) -> Option<&'a str> {
        bearer_token(request)
    }

    fn model<'a>(&self, request: &'a Received) -> &'a str {
        string(&request.body["model"])
    }

    /// The answer, if the request asks about the models instead of calling one.
    fn listing(&self, _request: &Received, _models: &[String]) -> Option<Value> {
        None
    }

    /// The answer to a request for any endpoint but this wire's.
    fn other_endpoint(&self, _request: &Received) -> (u16, String) {
        not_found()
    }

    fn transcript(&self, body: &Value) -> Transcript;

    /// The rules of this wire alone.
    fn check(&self, request: &Received) -> Result<(), String>;

    fn error(&self, fault: &Fault) -> (u16, Value);

    fn frames(&self, reply: &Reply, exchange: &Exchange) -> Frames;

    fn overloaded_frame(&self) -> String;
}

pub(crate) struct Profile {
    pub provider: &'static str,
    pub model: &'static str,
    pub url_variable: &'static str,
    pub key_variable: Option<&'static str>,
    pub base_path: &'static str,
    pub endpoint: &'static str,
    pub content_type: &'static str,
}

pub(crate) enum Fault {
    WrongKey(String),
    UnknownModel(String),
    TooLong { tokens: usize, limit: usize },
    Invalid(String),
}

pub(crate) struct Exchange<'a> {
    pub request: &'a Received,
    /// The request's number, which makes ids unique.
    pub serial: usize,
}

/// A streamed reply, split where a scripted failure strikes.
pub(crate) struct Frames {
    pub through_text: Vec<String>,
    pub rest: Vec<String>,
}

#[derive(Default)]
pub(crate) struct Transcript {
    pub system: String,
    pub tool_names: Vec<String>,
    pub entries: Vec<Entry>,
}

/// Calls and results are matched by id, or by name on wires whose ids are optional.
pub(crate) enum Entry {
    User(String),
    Assistant { call_ids: Vec<String> },
    Result { id: String, content: Value },
}

impl Entry {
    fn result(id: &Value, content: &Value) -> Self {
        let text = text_of(content);
        let content = serde_json::from_str(&text).unwrap_or(Value::String(text));
        Self::Result { id: string(id).into(), content }
    }
}

pub(crate) fn check(request: &Received) -> Result<(), String> {
    let transcript = request.transcript();
    require(!transcript.entries.is_empty(), "at least one message is required")?;
    for (index, name) in transcript.tool_names.iter().enumerate() {
        require(is_identifier(name) && name.len() <= 64, format!("invalid tool name '{name}'"))?;
        require(!transcript.tool_names[..index].contains(name), "tool names must be unique")?;
    }
    check_pairs(&transcript.entries)?;
    request.wire.dialect().check(request)
}

fn check_pairs(entries: &[Entry]) -> Result<(), String> {
    let all_answered = |open: &[String]| {
        require(open.is_empty(), format!("tool calls without a result right after them: {open:?}"))
    };
    let mut open = Vec::new();
    for entry in entries {
        match entry {
            Entry::Result { id, .. } => {
                let position = open.iter().position(|call| call == id);
                open.remove(position.ok_or(format!("the tool result {id} follows no such call"))?);
            }
            Entry::User(_) => all_answered(&open)?,
            Entry::Assistant { call_ids } => {
                all_answered(&open)?;
                open.clone_from(call_ids);
            }
        }
    }
    all_answered(&open)
}

fn not_found() -> (u16, String) {
    (404, "404 page not found".to_owned())
}

fn bearer_token(request: &Received) -> Option<&str> {
    request.header("authorization")?.strip_prefix("Bearer ")
}

fn require(holds: bool, message: impl Into<String>) -> Result<(), String> {
    if holds { Ok(()) } else { Err(message.into()) }
}

fn is_identifier(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// The string at `pointer` in each item that has one.
fn strings_at(items: &Value, pointer: &str) -> Vec<String> {
    list(items).iter().filter_map(|item| Some(item.pointer(pointer)?.as_str()?.into())).collect()
}

/// Content is a string, or a list of parts.
fn text_of(content: &Value) -> String {
    content.as_str().map_or_else(|| strings_at(content, "/text").join("\n"), String::from)
}

/// Splits text as a model's tokens do, with no regard for words or Markdown.
fn fragments(text: &str) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    characters.chunks(7.max(characters.len() / 200)).map(String::from_iter).collect()
}

fn signature_of(signed: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    signed.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn data_frame(data: &Value) -> String {
    format!("data: {data}\n\n")
}

fn event_frame(data: Value) -> String {
    format!("event: {}\n{}", string(&data["type"]), data_frame(&data))
}
