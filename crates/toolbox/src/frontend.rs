//! What a front end is told, and what it is asked.

use std::collections::BTreeSet;
use std::time::Duration;

use async_trait::async_trait;
use girb_model::Usage;
use girb_safety::gate::Redactable;
use girb_safety::{Redactor, Risk, RiskKind};

#[async_trait]
pub trait Frontend: Send + Sync {
    fn emit(&self, event: Event);

    async fn confirm(&self, confirmation: &Confirmation) -> Decision;
}

/// For reading settings, before there is anything to show.
pub struct Silent;

#[async_trait]
impl Frontend for Silent {
    fn emit(&self, _event: Event) {}

    async fn confirm(&self, _confirmation: &Confirmation) -> Decision {
        Decision::Unavailable("there is nobody to ask".to_owned())
    }
}

/// Any text in an event may hold control characters from the program or the model.
#[derive(Debug, Clone, PartialEq)]
pub enum Event {
    /// A model call has begun.
    Waiting,
    /// The next piece of the model's Markdown.
    Text(String),
    Retrying {
        reason: String,
        delay: Duration,
    },
    ToolStarted {
        name: String,
        subject: String,
    },
    ToolFinished(CallSummary),
    /// A unified diff of what a tool is about to write.
    Diff(String),
    /// girb's own text, to be shown as it is under a heading.
    Report {
        title: String,
        body: String,
    },
    Notice(String),
    Warning(String),
    Error(String),
    /// Shown only with `c.debug`.
    Diagnostic(String),
    Interrupted {
        findings: Vec<CallSummary>,
    },
    Spent {
        model: String,
        usage: Usage,
    },
}

impl Redactable for Event {
    fn redact(&mut self, redactor: &Redactor) {
        match self {
            Event::Retrying { reason: text, .. }
            | Event::ToolStarted { subject: text, .. }
            | Event::Report { body: text, .. }
            | Event::Notice(text)
            | Event::Warning(text)
            | Event::Error(text)
            | Event::Diagnostic(text) => text.redact(redactor),
            Event::ToolFinished(call) => call.redact(redactor),
            Event::Interrupted { findings } => findings.redact(redactor),
            // The user approves a diff as it will be written, and the model's text comes in pieces.
            Event::Diff(_) | Event::Text(_) | Event::Waiting | Event::Spent { .. } => {}
        }
    }
}

/// A finished tool call, for a person to read.
#[derive(Debug, Clone, PartialEq)]
pub struct CallSummary {
    pub name: String,
    /// What it was called on, such as the code or the path.
    pub subject: String,
    pub outcome: String,
    pub failed: bool,
}

impl Redactable for CallSummary {
    fn redact(&mut self, redactor: &Redactor) {
        self.subject.redact(redactor);
        self.outcome.redact(redactor);
    }
}

#[derive(Debug, Clone)]
pub struct Confirmation {
    pub tool: String,
    /// Exactly what would be done.
    pub action: String,
    /// Empty when the action is harmless, and `confirm = always` is the reason to ask.
    pub risks: Vec<Risk>,
    /// Whether [`Decision::RollBack`] is a possible answer.
    pub can_roll_back: bool,
}

impl Confirmation {
    /// `None` stands for a harmless action.
    pub fn kinds(&self) -> BTreeSet<Option<RiskKind>> {
        let kinds = self.risks.iter().map(|risk| Some(risk.kind));
        kinds.chain(self.risks.is_empty().then_some(None)).collect()
    }

    /// Why the user is asked, as a noun phrase.
    pub fn reason(&self) -> String {
        let names: Vec<String> = self.kinds().iter().flatten().map(RiskKind::to_string).collect();
        if names.is_empty() { "confirm = always".to_owned() } else { names.join(", ") }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Decision {
    Allow,
    /// Also allows the same kinds of risk for the rest of the question.
    AllowKind,
    /// Runs it in a database transaction that is then rolled back.
    RollBack,
    Deny,
    /// There is nobody to ask, for the reason given.
    Unavailable(String),
}

/// Such as `1,204 tokens in (900 cached), 87 out · $0.0031`.
pub fn describe_usage(usage: &Usage) -> String {
    if usage.input_tokens + usage.output_tokens == 0 {
        return "tokens not reported".to_owned();
    }
    let cached = match usage.cached_tokens {
        0 => String::new(),
        tokens => format!(" ({} cached)", grouped(tokens)),
    };
    let cost = usage.cost_usd.map_or("cost unknown".to_owned(), |cost| format!("${cost:.4}"));
    let (input, output) = (grouped(usage.input_tokens), grouped(usage.output_tokens));
    format!("{input} tokens in{cached}, {output} out · {cost}")
}

fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
