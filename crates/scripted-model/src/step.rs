//! What the server does with one request.

use std::sync::Arc;

use serde_json::Value;

use crate::Received;
use crate::reply::{Call, Reply, Stop};

#[derive(Clone)]
pub struct Step(pub(crate) Action);

#[derive(Clone)]
pub(crate) enum Action {
    Reply(Reply),
    /// Streams the text, and then fails.
    Break(String, Breakage),
    Status {
        code: u16,
        body: String,
        headers: Vec<(String, String)>,
    },
    Hang,
    Computed(Arc<dyn Fn(&Received) -> Step + Send + Sync>),
}

#[derive(Clone, Copy)]
pub(crate) enum Breakage {
    Hang,
    Cut,
    End,
    Error,
}

impl Step {
    pub fn text(text: impl Into<String>) -> Self {
        Self::stopped(text, Stop::Complete)
    }

    pub fn call(name: &str, arguments: Value) -> Self {
        Self::calls([(name, arguments)])
    }

    pub fn calls<'a>(calls: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::text_with_calls("", calls)
    }

    pub fn text_with_calls<'a>(
        text: impl Into<String>,
        calls: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        calls
            .into_iter()
            .fold(Self::text(text), |step, (name, arguments)| step.and_call(name, arguments))
    }

    /// A call whose arguments are sent as they are, valid JSON or not.
    pub fn raw_call(name: &str, arguments: &str) -> Self {
        Self::text("").and_call(name, arguments)
    }

    /// Adds a call to a reply. `arguments` prints as its JSON text, valid or not.
    pub fn and_call(mut self, name: &str, arguments: impl ToString) -> Self {
        let Action::Reply(reply) = &mut self.0 else { panic!("only a reply can hold a call") };
        reply.calls.push(Call { name: name.into(), arguments: arguments.to_string() });
        self
    }

    /// A reply that reaches the token limit.
    pub fn truncated(text: impl Into<String>) -> Self {
        Self::stopped(text, Stop::TokenLimit)
    }

    /// A reply that ends with this word as its reason. In the Responses API it is `incomplete` for it.
    pub fn ended_by(reason: &'static str, text: impl Into<String>) -> Self {
        Self::stopped(text, Stop::Other(reason))
    }

    /// A refusal, or a filter's verdict. Ollama has neither.
    pub fn refusal() -> Self {
        Self::stopped("", Stop::Refusal)
    }

    /// Anthropic's `pause_turn`.
    pub fn paused(text: impl Into<String>) -> Self {
        Self::stopped(text, Stop::Pause)
    }

    /// Gemini's `MALFORMED_FUNCTION_CALL`.
    pub fn malformed_call() -> Self {
        Self::stopped("", Stop::MalformedCall)
    }

    /// Any HTTP response. Its content type is JSON unless `headers` names another.
    pub fn status(code: u16, body: impl ToString, headers: &[(&str, &str)]) -> Self {
        let headers = headers.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        Self(Action::Status { code, body: body.to_string(), headers })
    }

    /// A stream of these server-sent events, and no others.
    pub fn events(events: impl IntoIterator<Item = Value>) -> Self {
        let body: String = events.into_iter().map(|event| format!("data: {event}\n\n")).collect();
        Self::status(200, body, &[("content-type", "text/event-stream")])
    }

    /// Sends nothing until the client leaves.
    pub fn hang() -> Self {
        Self(Action::Hang)
    }

    /// Streams `text`, and then nothing until the client leaves.
    pub fn hang_after(text: impl Into<String>) -> Self {
        Self(Action::Break(text.into(), Breakage::Hang))
    }

    /// Streams `text`, and then drops the connection.
    pub fn cut_after(text: impl Into<String>) -> Self {
        Self(Action::Break(text.into(), Breakage::Cut))
    }

    /// Streams `text`, and then ends the HTTP body properly with the reply unfinished.
    pub fn end_after(text: impl Into<String>) -> Self {
        Self(Action::Break(text.into(), Breakage::End))
    }

    /// Streams `text`, and then the provider's error event for an overloaded server.
    pub fn error_after(text: impl Into<String>) -> Self {
        Self(Action::Break(text.into(), Breakage::Error))
    }

    /// A step computed from the request. The closure may block to hold the reply back.
    pub fn from_fn(compute: impl Fn(&Received) -> Step + Send + Sync + 'static) -> Self {
        Self(Action::Computed(Arc::new(compute)))
    }

    fn stopped(text: impl Into<String>, stop: Stop) -> Self {
        Self(Action::Reply(Reply { text: text.into(), calls: Vec::new(), stop }))
    }
}
