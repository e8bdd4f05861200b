//! The trait that the turn loop talks to, with its request, reply and error.

use std::time::Duration;

use async_trait::async_trait;
use girb_safety::Redactor;
use girb_safety::gate::{Redactable, Redacted};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{AssistantMessage, Message};

#[async_trait]
pub trait Provider: Send + Sync {
    fn info(&self) -> &ModelInfo;

    /// Makes one model call, with retries. Dropping the future cancels it.
    async fn complete(
        &self,
        request: &Redacted<Request>,
        on_progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, ModelError>;

    /// Answers `query` with the provider's own search, in a request apart from function calls.
    async fn web_search(&self, _query: &Redacted<String>) -> Result<Reply, ModelError> {
        Err(self.info().lacks_web_search())
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ModelInfo {
    pub provider: String,
    pub name: String,
    /// How many tokens a request and its reply may hold together, where known.
    pub context_tokens: Option<u64>,
    pub has_web_search: bool,
}

impl ModelInfo {
    pub fn id(&self) -> String {
        format!("{}/{}", self.provider, self.name)
    }

    pub(crate) fn lacks_web_search(&self) -> ModelError {
        ModelError::new(ErrorKind::Rejected, format!("{} has no web search.", self.id()))
    }
}

#[derive(Debug, Clone, Default)]
pub struct Request {
    pub system: String,
    pub messages: Vec<Message>,
    pub tools: Vec<ToolSpec>,
    /// Asks for text only. The tools stay declared, as the history refers to them.
    pub forbid_tool_calls: bool,
    /// Left out of the request when the model does not take it, as is `thinking`.
    pub temperature: Option<f64>,
    pub thinking: Option<Thinking>,
}

impl Redactable for Request {
    fn redact(&mut self, redactor: &Redactor) {
        self.system.redact(redactor);
        self.tools.redact(redactor);
        // A model's own words go back to it as they were, or its signatures would not match.
        let others = self.messages.iter_mut().filter(|it| !matches!(it, Message::Assistant(_)));
        others.for_each(|message| message.redact(redactor));
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// A JSON schema of type `object`.
    pub parameters: Value,
}

impl Redactable for ToolSpec {
    fn redact(&mut self, redactor: &Redactor) {
        self.description.redact(redactor);
        self.parameters.redact(redactor);
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Thinking {
    Minimal,
    Low,
    Medium,
    High,
    Max,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Progress {
    Text(String),
    /// The call starts again after `delay`. Text that was streamed so far is void.
    Retrying {
        reason: String,
        delay: Duration,
    },
}

#[derive(Debug, Clone, PartialEq)]
pub struct Reply {
    pub message: AssistantMessage,
    pub finish: Finish,
    pub usage: Usage,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finish {
    /// The model ended its reply, with or without tool calls.
    Complete,
    /// Cut by the token limit. A call that was cut is left out.
    Truncated,
    /// Ended for a reason, given here, that is not known to mean a whole reply. Its calls are left out.
    Unfinished(String),
    /// The model or a filter declined, with the reason that the provider gave.
    Refused(String),
    /// The model tried to call a tool, and the provider could not parse it.
    MalformedCall,
}

impl Finish {
    /// Why the text is not a whole answer, as words that follow "the answer".
    pub fn shortfall(&self) -> Option<String> {
        Some(match self {
            Finish::Complete => return None,
            Finish::Truncated => "was cut by the model's token limit".to_owned(),
            Finish::Unfinished(reason) => {
                format!("may be cut: the provider ended it with {reason:?}")
            }
            Finish::Refused(reason) => format!("was stopped: {reason}"),
            Finish::MalformedCall => "ended in a tool call that could not be parsed".to_owned(),
        })
    }
}

impl Reply {
    /// The text, for a caller that cannot use part of an answer.
    pub fn whole_text(&self) -> Result<&str, ModelError> {
        let text = self.message.text.trim();
        let problem = match (&self.finish, self.finish.shortfall()) {
            (Finish::Refused(reason), _) => format!("The model declined: {reason}."),
            (_, Some(shortfall)) => format!("The model's answer {shortfall}."),
            _ if text.is_empty() => "The model gave no answer.".to_owned(),
            _ => return Ok(text),
        };
        Err(ModelError::new(ErrorKind::Rejected, problem))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    /// Every token of the request, cached ones included.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// `None` when the model's price is unknown.
    pub cost_usd: Option<f64>,
}

/// `message` is one line that says what to do next, and never holds a key.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct ModelError {
    pub kind: ErrorKind,
    pub message: String,
}

impl ModelError {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// No model is named and no provider's key is set.
    NotConfigured,
    /// A setting is wrong, or the named provider lacks its key.
    Configuration,
    Authentication,
    UnknownModel,
    /// The request does not fit the model's context. A shorter one may.
    ContextOverflow,
    Quota,
    /// Down, too slow or cut off, after every retry.
    Unavailable,
    Rejected,
}
