//! Saved conversations: following `Girb.debug_session`, resuming, and saving after each step.

mod commands;
mod format;
mod girb_gem;
mod markdown;

pub(crate) use self::commands::SessionCommand;
pub use self::commands::{age, listing};
pub use self::format::SavedConversation;
use self::format::SavedTurn;
pub(crate) use self::markdown::fenced;
use crate::conversation::{Conversation, Exchange, Summary};
use crate::store::{Store, StoreError};
use crate::tools::count;
use crate::{Event, ToolContext};

/// The file that a conversation is saved in.
pub(crate) struct Session {
    id: String,
    store: Store<SavedConversation>,
    /// What has not reached the file yet. It goes with the next save that succeeds.
    unsaved: SavedConversation,
    /// The summary as last saved or loaded, so that it does not overwrite a newer one.
    known_summary: Option<Summary>,
    /// The last turn during which a save failed, so that each warns once.
    warned_in: String,
}

impl Session {
    pub fn save(&mut self, turn: &Exchange, summary: Option<&Summary>, context: &ToolContext) {
        self.queue(turn, context);
        if summary != self.known_summary.as_ref() {
            self.known_summary = summary.cloned();
            self.unsaved.summary = summary.cloned();
        }
        if let Err(error) = self.flush(context)
            && self.warned_in != turn.id
        {
            self.warned_in = turn.id.clone();
            warn(context, format!("the conversation goes on, but could not be saved: {error}"));
        }
    }

    fn queue(&mut self, turn: &Exchange, context: &ToolContext) {
        let redacted = turn.clone().redacted(context.gate());
        self.unsaved.put(SavedTurn::new(redacted, &context.services.journal));
    }

    /// Merges into what the file holds now, which another process may have added to.
    fn flush(&mut self, context: &ToolContext) -> Result<(), StoreError> {
        let merge = |saved: Option<SavedConversation>| {
            let mut saved = saved.unwrap_or_default();
            if saved.is_imported {
                let (gate, journal) = (context.gate(), &context.services.journal);
                for turn in &mut saved.turns {
                    *turn = SavedTurn::new(turn.restore(gate, journal), journal);
                }
            }
            self.unsaved.turns.iter().for_each(|turn| saved.put(turn.clone()));
            saved.summary = self.unsaved.summary.clone().or(saved.summary);
            saved
        };
        past_damage(context, || self.store.update(&self.id, merge))?;
        self.unsaved = SavedConversation::default();
        Ok(())
    }
}

/// Brings the conversation in line with `Girb.debug_session`, which may change between questions.
pub(crate) fn follow(conversation: &mut Conversation, context: &ToolContext) {
    let wanted = context.settings.session.as_deref();
    if conversation.session.as_ref().map(|session| session.id.as_str()) == wanted {
        return;
    }
    if conversation.session.is_some() {
        start_over(conversation, context);
    }
    if let Some(Err(error)) = wanted.map(|id| open(id, conversation, context)) {
        warn(context, format!("the conversation is not being saved: {error}"));
    }
}

fn start_over(conversation: &mut Conversation, context: &ToolContext) {
    *conversation = Conversation::default();
    conversation.lost_state = true;
    context.services.journal.clear();
}

/// The saved turns come first. Those that this process has had so far follow, and are saved too.
fn open(
    id: &str,
    conversation: &mut Conversation,
    context: &ToolContext,
) -> Result<(), StoreError> {
    let store = Store::<SavedConversation>::in_project(&context.project.root);
    let saved = past_damage(context, || store.open(id))?.unwrap_or_default();
    if let Err(error) = store.expire(context.settings.session_days, id) {
        warn(context, format!("old conversations could not be removed: {error}"));
    }
    let mut session = Session {
        id: id.to_owned(),
        store,
        unsaved: SavedConversation::default(),
        known_summary: saved.summary.clone(),
        warned_in: String::new(),
    };
    conversation.history.exchanges.iter().for_each(|turn| session.queue(turn, context));
    if let Some(latest) = conversation.history.exchanges.last() {
        session.save(latest, saved.summary.as_ref(), context);
    }
    conversation.session = Some(session);
    if !saved.turns.is_empty() {
        let questions = count(saved.turns.len(), "question", "questions");
        resume(saved, conversation, context);
        context.frontend.emit(Event::Notice(format!("Resumed {id}, with {questions}.")));
    }
    Ok(())
}

fn resume(saved: SavedConversation, conversation: &mut Conversation, context: &ToolContext) {
    let (gate, journal) = (context.gate(), &context.services.journal);
    let mut exchanges = Vec::new();
    for turn in saved.turns {
        let exchange = turn.restore(gate, journal).closed();
        journal.answers.keep(exchange.digest(journal));
        exchanges.push(exchange);
        if saved.summary.as_ref().is_some_and(|summary| summary.through == turn.id) {
            exchanges.clear();
        }
    }
    let history = &mut conversation.history;
    history.exchanges.splice(..0, exchanges);
    let summary = saved.summary.map(|it| Summary { text: gate.redact(&it.text), ..it });
    history.summary = summary.or(history.summary.take());
    conversation.lost_state = true;
}

/// Reports a damaged file that was set aside, and tries again without it.
fn past_damage<T>(
    context: &ToolContext,
    attempt: impl Fn() -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    attempt().or_else(|error| match error {
        StoreError::SetAside { .. } => {
            warn(context, error.to_string());
            attempt()
        }
        other => Err(other),
    })
}

fn warn(context: &ToolContext, message: String) {
    context.frontend.emit(Event::Warning(context.gate().redact(&message)));
}
