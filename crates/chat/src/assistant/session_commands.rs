//! `qq session status`, `list` and `clear`.

use girb_store::{Store, StoreError};
use girb_toolbox::wording::count;
use girb_toolbox::{Event, ToolContext};

use crate::conversation::Conversation;
use crate::sessions::{SavedConversation, listing};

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
        outcome.unwrap_or_else(|error| Event::Error(error.to_string()))
    }
}

fn status(
    store: &Store<SavedConversation>,
    conversation: &mut Conversation,
    context: &ToolContext,
) -> Result<Event, StoreError> {
    conversation.follow_session(context);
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
    conversation.follow_session(context);
    let deleted = match &conversation.session {
        Some(session) if store.delete(&session.id)? => format!(", and deleted {}", session.id),
        _ => String::new(),
    };
    conversation.start_over(context);
    Ok(Event::Notice(format!("Cleared the conversation{deleted}.")))
}
