//! Follows `Girb.debug_session`, which may change between questions.

use girb_safety::gate::Gate;
use girb_store::StoreError;
use girb_toolbox::wording::count;
use girb_toolbox::{Event, ToolContext};

use super::Conversation;
use crate::sessions::{SavedConversation, Session};

impl Conversation {
    pub(crate) fn follow_session(&mut self, context: &ToolContext) {
        let wanted = context.settings.session.as_deref();
        if self.session.as_ref().map(|session| session.id.as_str()) == wanted {
            return;
        }
        if self.session.is_some() {
            self.start_over(context);
        }
        if let Some(Err(error)) = wanted.map(|id| self.open(id, context)) {
            context.emit(Event::Warning(format!("the conversation is not being saved: {error}")));
        }
    }

    pub(crate) fn start_over(&mut self, context: &ToolContext) {
        *self = Conversation { lost_state: true, ..Conversation::default() };
        context.gate().journal.clear();
    }

    /// The saved turns come first. Those that this process has had so far follow, and are saved too.
    fn open(&mut self, id: &str, context: &ToolContext) -> Result<(), StoreError> {
        let (mut session, saved) = Session::open(id, context)?;
        self.history.exchanges.iter().for_each(|turn| session.queue(turn, context));
        if let Some(latest) = self.history.exchanges.last() {
            session.save(latest, saved.summary.as_ref(), context);
        }
        self.session = Some(session);
        if !saved.turns.is_empty() {
            let questions = count(saved.turns.len(), "question", "questions");
            self.resume(saved, context.gate());
            context.emit(Event::Notice(format!("Resumed {id}, with {questions}.")));
        }
        Ok(())
    }

    fn resume(&mut self, saved: SavedConversation, gate: &Gate) {
        let mut exchanges = Vec::new();
        for turn in saved.turns {
            let exchange = turn.restore(gate).closed();
            if exchange.is_refused {
                continue;
            }
            gate.journal.answers.keep(exchange.digest(&gate.journal));
            exchanges.push(exchange);
            if saved.summary.as_ref().is_some_and(|summary| summary.through == turn.id) {
                exchanges.clear();
            }
        }
        self.history.exchanges.splice(..0, exchanges);
        self.history.summary = saved.summary.or(self.history.summary.take());
        self.lost_state = true;
    }
}
