//! `qq session status`, `list` and `clear`.

use std::path::Path;
use std::time::SystemTime;

use super::{SavedConversation, follow, start_over};
use crate::conversation::Conversation;
use crate::gate::{Gate, clipped};
use crate::store::{Entry, Store, StoreError};
use crate::tools::count;
use crate::{Event, ToolContext};

const MAX_SUBJECT_BYTES: usize = 60;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SessionCommand {
    Status,
    List,
    Clear,
}

impl SessionCommand {
    pub fn run(self, conversation: &mut Conversation, context: &ToolContext) -> Event {
        let store = Store::in_project(&context.project.root);
        let outcome = match self {
            SessionCommand::Status => status(&store, conversation, context),
            SessionCommand::List => list(context),
            SessionCommand::Clear => clear(&store, conversation, context),
        };
        outcome.unwrap_or_else(|error| Event::Error(context.gate().redact(&error.to_string())))
    }
}

fn status(
    store: &Store<SavedConversation>,
    conversation: &mut Conversation,
    context: &ToolContext,
) -> Result<Event, StoreError> {
    follow(conversation, context);
    let Some(session) = &conversation.session else {
        let hint = "This conversation is not saved. To save it: Girb.debug_session = \"name\"";
        return Ok(Event::Notice(hint.to_owned()));
    };
    let saved = store.read(&session.id)?.unwrap_or_default().question_count();
    let path = context.project.display(&store.path(&session.id)?);
    let mut body = format!("{} saved in {path}", count(saved, "question", "questions"));
    if let waiting @ 1.. = session.unsaved.question_count() {
        body += &format!("\n{waiting} more will be saved with the next");
    }
    Ok(Event::Report { title: format!("Session {}", session.id), body })
}

fn list(context: &ToolContext) -> Result<Event, StoreError> {
    let lines = listing(&context.project.root, context.gate())?;
    if lines.is_empty() {
        return Ok(Event::Notice("There are no saved conversations.".to_owned()));
    }
    Ok(Event::Report { title: "Saved conversations".to_owned(), body: lines.join("\n") })
}

fn clear(
    store: &Store<SavedConversation>,
    conversation: &mut Conversation,
    context: &ToolContext,
) -> Result<Event, StoreError> {
    follow(conversation, context);
    let deleted = match &conversation.session {
        Some(session) if store.delete(&session.id)? => format!(", and deleted {}", session.id),
        _ => String::new(),
    };
    start_over(conversation, context);
    Ok(Event::Notice(format!("Cleared the conversation{deleted}.")))
}

/// A line for each saved conversation of the project, the latest first.
pub fn listing(root: &Path, gate: &Gate) -> Result<Vec<String>, StoreError> {
    let store = Store::<SavedConversation>::in_project(root);
    let entries = store.list()?;
    let width = entries.iter().map(|entry| entry.id.chars().count()).max().unwrap_or(0);
    let lines = entries.into_iter().map(|Entry { id, saved_at }| {
        let about = match store.read(&id) {
            Ok(saved) => about(&saved.unwrap_or_default(), gate),
            Err(error) => gate.redact(&error.to_string()),
        };
        format!("{id:width$}  {:>11}  {about}", age(saved_at))
    });
    Ok(lines.collect())
}

fn about(saved: &SavedConversation, gate: &Gate) -> String {
    let first = saved.turns.first().map(|turn| gate.redact(&turn.question)).unwrap_or_default();
    let subject = clipped(first.lines().next().unwrap_or_default(), MAX_SUBJECT_BYTES);
    let questions = count(saved.question_count(), "question", "questions");
    format!("{questions:>13}  {subject}")
}

/// Such as `5 min ago`.
pub fn age(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".to_owned(),
        minutes @ 1..120 => format!("{minutes} min ago"),
        minutes @ 120..2880 => format!("{} h ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
