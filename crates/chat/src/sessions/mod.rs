//! Saved conversations: opening one, and saving it after each step.

mod format;
mod girb_gem;
mod listing;
mod markdown;

use girb_store::{Store, StoreError};
use girb_toolbox::{Event, ToolContext};

pub use self::format::SavedConversation;
use self::format::SavedTurn;
pub use self::listing::listing;
use crate::history::{Exchange, Summary};

/// The file that a conversation is saved in.
pub(crate) struct Session {
    pub id: String,
    store: Store<SavedConversation>,
    /// What has not reached the file yet. It goes with the next save that succeeds.
    pub unsaved: SavedConversation,
    /// The summary as last saved or loaded, so that it does not overwrite a newer one.
    known_summary: Option<Summary>,
    /// The last turn during which a save failed, so that each warns once.
    warned_in: String,
}

impl Session {
    /// Also gives what the file holds.
    pub fn open(
        id: &str,
        context: &ToolContext,
    ) -> Result<(Session, SavedConversation), StoreError> {
        let store = Store::<SavedConversation>::in_project(&context.project.root);
        let saved = past_damage(context, || store.open(id))?.unwrap_or_default();
        if let Err(error) = store.expire(context.settings.session_days, id) {
            context
                .emit(Event::Warning(format!("old conversations could not be removed: {error}")));
        }
        let session = Session {
            id: id.to_owned(),
            store,
            unsaved: SavedConversation::default(),
            known_summary: saved.summary.clone(),
            warned_in: String::new(),
        };
        Ok((session, saved))
    }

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
            let warning = format!("the conversation goes on, but could not be saved: {error}");
            context.emit(Event::Warning(warning));
        }
    }

    /// The turn goes with the next save.
    pub fn queue(&mut self, turn: &Exchange, context: &ToolContext) {
        self.unsaved.put(SavedTurn::new(turn.clone(), &context.gate().journal));
    }

    /// Merges into what the file holds now, which another process may have added to.
    fn flush(&mut self, context: &ToolContext) -> Result<(), StoreError> {
        let merge = |saved: Option<SavedConversation>| {
            let mut saved = saved.unwrap_or_default();
            self.unsaved.turns.iter().for_each(|turn| saved.put(turn.clone()));
            saved.summary = self.unsaved.summary.clone().or(saved.summary);
            context.gate().pass(saved)
        };
        past_damage(context, || self.store.update(&self.id, merge))?;
        self.unsaved = SavedConversation::default();
        Ok(())
    }
}

/// Reports a damaged file that was set aside, and tries again without it.
fn past_damage<T>(
    context: &ToolContext,
    attempt: impl Fn() -> Result<T, StoreError>,
) -> Result<T, StoreError> {
    attempt().or_else(|error| match error {
        StoreError::SetAside { .. } => {
            context.emit(Event::Warning(error.to_string()));
            attempt()
        }
        other => Err(other),
    })
}
