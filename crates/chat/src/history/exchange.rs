//! One question, with everything that was said and done to answer it.

use std::hash::{BuildHasher, RandomState};

use girb_model::{AssistantMessage, Message, ToolCall, ToolResult};
use girb_safety::Redactor;
use girb_safety::gate::Redactable;
use girb_safety::gate::journal::Journal;
use serde_json::json;

use super::FOLDED_BYTES;

pub const NO_ANSWER: &str = "(This question got no answer.)";

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Exchange {
    /// Unique among all processes, so that they can save into one file.
    pub id: String,
    pub asked_at: String,
    pub model: String,
    /// As the user put it, without the program's state.
    pub question: String,
    pub answer: Option<String>,
    pub messages: Vec<Message>,
    /// A provider goes on refusing while such a turn is in the request, so it is only saved.
    pub is_refused: bool,
}

impl Redactable for Exchange {
    fn redact(&mut self, redactor: &Redactor) {
        self.question.redact(redactor);
        self.answer.redact(redactor);
        self.messages.redact(redactor);
    }
}

impl Exchange {
    pub fn new(model: String, question: String, message: String) -> Exchange {
        Exchange {
            id: format!("{:016x}", RandomState::new().hash_one(std::process::id())),
            asked_at: format!("{:.0}", jiff::Timestamp::now()),
            model,
            question,
            answer: None,
            messages: vec![Message::user(message)],
            is_refused: false,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = (&ToolCall, &ToolResult)> {
        let steps = self.messages.windows(2).filter_map(|pair| match pair {
            [Message::Assistant(message), Message::Tool { results }] => {
                Some(message.calls.iter().zip(results))
            }
            _ => None,
        });
        steps.flatten()
    }

    /// A short account, in which each long result is replaced by the id that the journal keeps it under.
    pub fn digest(&self, journal: &Journal) -> String {
        let calls = self.calls().map(|(call, result)| {
            let [arguments, result] = [&call.arguments, &result.content]
                .map(|value| journal.cut(value.to_string(), FOLDED_BYTES));
            format!("{} {arguments} -> {result}\n", call.name)
        });
        let answer = self.answer.as_deref().unwrap_or(NO_ANSWER);
        format!("{}\n\n{}{answer}", self.question, calls.collect::<String>())
    }

    /// Makes a turn that was cut short by its process's end valid for any provider.
    pub fn closed(mut self) -> Exchange {
        let mut saved = std::mem::take(&mut self.messages).into_iter().peekable();
        if !matches!(saved.peek(), Some(Message::User { .. })) {
            self.messages.push(Message::user(&self.question));
        }
        while let Some(message) = saved.next() {
            match message {
                Message::Assistant(message) if !message.calls.is_empty() => {
                    let found = match saved.next_if(|next| matches!(next, Message::Tool { .. })) {
                        Some(Message::Tool { results }) => results,
                        _ => Vec::new(),
                    };
                    let results = message.calls.iter().map(|call| result_of(call, &found));
                    let results = Message::Tool { results: results.collect() };
                    self.messages.extend([Message::Assistant(message), results]);
                }
                Message::Tool { .. } => {}
                message => self.messages.push(message),
            }
        }
        if !matches!(self.messages.last(), Some(Message::Assistant(_))) {
            self.messages.push(said(self.answer.as_deref().unwrap_or(NO_ANSWER)));
        }
        self
    }
}

pub fn said(text: impl Into<String>) -> Message {
    Message::Assistant(AssistantMessage { text: text.into(), ..AssistantMessage::default() })
}

fn result_of(call: &ToolCall, results: &[ToolResult]) -> ToolResult {
    results.iter().find(|result| result.id == call.id).cloned().unwrap_or_else(|| ToolResult {
        id: call.id.clone(),
        name: call.name.clone(),
        content: json!({"error": "The process ended during this call. It may have partly run."}),
        is_error: true,
    })
}
