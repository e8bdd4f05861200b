//! The messages so far. Until they near the budget they are only appended to, so that providers' caches hit.

mod resuming;
mod summary;

use girb_model::{Message, ModelInfo, Provider, Request, Usage};
use girb_toolbox::{Event, ToolContext};

use crate::history::{Exchange, History, MIN_ROOM, said};
use crate::sessions::Session;

/// Larger requests are slow and dear, whatever the model could take.
pub const DEFAULT_BUDGET_TOKENS: u64 = 100_000;
/// Code, JSON and Japanese come to about this. Instructions are plain English, and take fewer tokens.
pub const BYTES_PER_TOKEN: usize = 3;
const BYTES_PER_INSTRUCTION_TOKEN: usize = 4;

pub struct Question {
    /// As the user put it.
    pub text: String,
    /// What the model is sent.
    pub message: String,
    /// What it is sent instead if compaction takes away something that `message` builds on.
    pub standalone: Option<String>,
}

impl From<String> for Question {
    fn from(text: String) -> Question {
        Question { message: text.clone(), text, standalone: None }
    }
}

#[derive(Default)]
pub struct Conversation {
    pub(crate) history: History,
    /// The latest turn as it happened, which compaction does not touch.
    record: Exchange,
    standalone: Option<String>,
    /// A model that has refused a request as too long, and the room that it is given since.
    ceiling: Option<(String, usize)>,
    /// Whether the model may no longer have the program's state as it was last sent.
    pub(crate) lost_state: bool,
    pub(crate) session: Option<Session>,
}

impl Conversation {
    pub fn messages(&self) -> Vec<Message> {
        self.history.messages()
    }

    pub(crate) fn begin(&mut self, question: Question, model: &ModelInfo, context: &ToolContext) {
        self.hand_to(model, context);
        self.record = Exchange::new(model.id(), question.text, question.message);
        self.standalone = question.standalone;
        self.history.exchanges.push(self.record.clone());
    }

    /// A model's own words go back to it as they were. Any other gets them through the gate.
    pub(crate) fn hand_to(&mut self, model: &ModelInfo, context: &ToolContext) {
        let exchanges = &mut self.history.exchanges;
        if exchanges.last().is_some_and(|latest| latest.model != model.id()) {
            *exchanges = context.gate().pass(std::mem::take(exchanges)).into_inner();
        }
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.record.messages.push(message.clone());
        self.current().messages.push(message);
    }

    pub(crate) fn conclude(&mut self, answer: String) {
        self.record.answer = Some(answer.clone());
        self.current().answer = Some(answer);
    }

    /// Ends a turn that the model did not, so that it will not take the question up again.
    pub(crate) fn close_turn(&mut self, text: String) {
        self.push(said(text));
    }

    /// Takes back a question that no model has answered.
    pub(crate) fn withdraw_question(&mut self) {
        self.history.exchanges.pop();
    }

    /// Keeps the latest turn in the saved conversation alone.
    pub(crate) fn withdraw_refused(&mut self, context: &ToolContext) {
        self.record.is_refused = true;
        self.save(context);
        self.withdraw_question();
    }

    /// The latest turn, unless it was withdrawn.
    pub(crate) fn latest(&self) -> Option<&Exchange> {
        self.history.exchanges.last().filter(|it| it.id == self.record.id).map(|_| &self.record)
    }

    /// Saves the latest turn as far as it has got, if the conversation has an id.
    pub(crate) fn save(&mut self, context: &ToolContext) {
        if let Some(session) = &mut self.session {
            session.save(&self.record, self.history.summary.as_ref(), context);
        }
    }

    /// How many bytes of messages may go with the instructions and tools of `request`.
    pub(crate) fn room(
        &self,
        request: &Request,
        model: &ModelInfo,
        context: &ToolContext,
    ) -> usize {
        // The last quarter of the model's window is left for its reply.
        let window = model.context_tokens.map_or(u64::MAX, |tokens| tokens / 4 * 3);
        let budget = context.settings.context_tokens.unwrap_or(DEFAULT_BUDGET_TOKENS).min(window);
        let instructions =
            request.system.len() + serde_json::json!(request.tools).to_string().len();
        let tokens = (budget as usize).saturating_sub(instructions / BYTES_PER_INSTRUCTION_TOKEN);
        let ceiling = self.ceiling.as_ref().filter(|(refuser, _)| *refuser == model.id());
        let ceiling = ceiling.map_or(usize::MAX, |(_, room)| *room);
        tokens.saturating_mul(BYTES_PER_TOKEN).min(ceiling).max(MIN_ROOM)
    }

    /// Learns from a request that was too long. Returns whether a shorter one can be made.
    pub(crate) fn lower_ceiling(&mut self, model: &ModelInfo) -> bool {
        let size = self.history.size();
        self.ceiling = Some((model.id(), size * 3 / 5));
        size > MIN_ROOM
    }

    /// Returns what the summary used, if the model wrote one. It may be dropped at any point.
    pub(crate) async fn compact(
        &mut self,
        room: usize,
        model: &dyn Provider,
        context: &ToolContext,
    ) -> Option<Usage> {
        let journal = &context.gate().journal;
        self.lost_state = true;
        if let Some(message) = self.standalone.take() {
            self.current().messages[0] = Message::user(message);
        }
        let count = self.history.fold(room, journal);
        let mut usage = None;
        if count > 0 {
            let notes;
            (notes, usage) = summary::write(&self.history, count, room, context, model).await;
            self.history.summarise(count, notes);
        }
        self.history.squeeze(room, journal);
        let notice = "Shortened the conversation to fit. The model can still look up what was cut.";
        context.emit(Event::Notice(notice.to_owned()));
        usage
    }

    fn current(&mut self) -> &mut Exchange {
        self.history.exchanges.last_mut().expect("a question has begun")
    }
}
