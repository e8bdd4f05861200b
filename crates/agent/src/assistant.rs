//! Takes what the user typed after `qq`, and sees it through.

use std::sync::Arc;

use girb_model::{ErrorKind, ModelError, Usage};
use girb_target::{Target, TargetError};
use tokio_util::sync::CancellationToken;

use crate::commands::Command;
use crate::context::ProgramState;
use crate::conversation::{Conversation, Question};
use crate::turn::{self, Ending, total_usage};
use crate::{Event, Frontend, Services, SetupError, ToolContext, sessions};

const EXPLAIN_EXCEPTION: &str = include_str!("../prompts/explain_exception.md");
const EXPLAIN_STOP: &str = include_str!("../prompts/explain_stop.md");
const EXPLAIN_FAILED_SAVE: &str = include_str!("../prompts/explain_failed_save.md");
const MAX_QUESTION_BYTES: usize = 100_000;

pub struct Assistant {
    services: Arc<Services>,
    pub(crate) conversation: Conversation,
    /// The state that the model last saw, so that the next question sends only what changed.
    known_state: Option<ProgramState>,
    /// Set by `qq /model`.
    pub(crate) chosen_model: Option<String>,
    pub(crate) spending: Vec<Spending>,
}

/// What one model has used in this process.
pub(crate) struct Spending {
    pub model: String,
    pub calls: usize,
    pub usage: Usage,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum AskError {
    #[error(transparent)]
    Setup(#[from] SetupError),
    #[error(transparent)]
    Target(#[from] TargetError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the question has {0} bytes, and the limit is {MAX_QUESTION_BYTES}")]
    TooLong(usize),
}

impl Assistant {
    pub fn new(services: Arc<Services>) -> Assistant {
        Assistant {
            services,
            conversation: Conversation::default(),
            known_state: None,
            chosen_model: None,
            spending: Vec::new(),
        }
    }

    /// Returns the model's answer, if there is one. Every problem is reported as an event.
    pub async fn ask(
        &mut self,
        input: &str,
        target: Option<Target>,
        frontend: Arc<dyn Frontend>,
        cancel: CancellationToken,
    ) -> Option<String> {
        let outcome = match self.services.open(target, frontend.clone(), cancel.clone()).await {
            Ok(context) => self.respond(input.trim(), context).await,
            Err(error) => Err(error.into()),
        };
        outcome.unwrap_or_else(|error| {
            frontend.emit(if cancel.is_cancelled() {
                Event::Interrupted { findings: Vec::new() }
            } else {
                Event::Error(self.services.gate.redact(&error.to_string()))
            });
            None
        })
    }

    async fn respond(
        &mut self,
        input: &str,
        context: ToolContext,
    ) -> Result<Option<String>, AskError> {
        if input.len() > MAX_QUESTION_BYTES {
            return Err(AskError::TooLong(input.len()));
        }
        match Command::parse(input) {
            Some(command) => command.run(self, context).await.map(|()| None),
            None => self.answer(input, context).await,
        }
    }

    async fn answer(
        &mut self,
        input: &str,
        mut context: ToolContext,
    ) -> Result<Option<String>, AskError> {
        let state = ProgramState::gather(&context).await?;
        let model = match context.connect(self.chosen_model.as_deref()).await {
            Err(error) if error.kind == ErrorKind::NotConfigured => {
                state.reports().for_each(|report| context.frontend.emit(report));
                context.frontend.emit(Event::Notice(error.message));
                return Ok(None);
            }
            connected => connected?,
        };
        let Some(question) = question_for(input, &state, &context) else {
            let hint = "There is no exception or stop to explain. Ask with: qq QUESTION";
            context.frontend.emit(Event::Notice(hint.to_owned()));
            return Ok(None);
        };
        context.model = Some(model.clone());
        self.catch_up(&context);
        let question = Question {
            message: format!("{}{question}", self.state_prompt(&state, &context)),
            standalone: Some(format!("{}{question}", state.prompt(None, &context))),
            text: question,
        };
        let outcome = turn::run(&context, &*model, &mut self.conversation, question).await;
        if let Some(turn) = self.conversation.latest() {
            let journal = &self.services.journal;
            journal.answers.keep(turn.clone().redacted(context.gate()).digest(journal));
            self.known_state = Some(state);
        }
        self.account_for(model.info().id(), &outcome.usage, &context);
        match outcome.ending {
            Ending::Answered(answer) => Ok(Some(answer)),
            Ending::Failed(error) => Err(error.into()),
            Ending::Unanswered | Ending::Interrupted => Ok(None),
        }
    }

    /// Opens the saved conversation that is named now, and forgets a state that the model has lost.
    pub(crate) fn catch_up(&mut self, context: &ToolContext) {
        sessions::follow(&mut self.conversation, context);
        if std::mem::take(&mut self.conversation.lost_state) {
            self.known_state = None;
        }
    }

    pub(crate) fn state_prompt(&self, state: &ProgramState, context: &ToolContext) -> String {
        state.prompt(self.known_state.as_ref(), context)
    }

    fn account_for(&mut self, model: String, calls: &[Usage], context: &ToolContext) {
        if calls.is_empty() {
            return;
        }
        let usage = total_usage(calls);
        context.frontend.emit(Event::Spent { model: model.clone(), usage });
        match self.spending.iter_mut().find(|spending| spending.model == model) {
            Some(spending) => {
                spending.calls += calls.len();
                spending.usage = total_usage(&[spending.usage, usage]);
            }
            None => self.spending.push(Spending { model, calls: calls.len(), usage }),
        }
    }
}

/// `qq` alone asks about the last exception, or else the stop, or else a record that was not saved.
fn question_for(input: &str, state: &ProgramState, context: &ToolContext) -> Option<String> {
    let question = match input {
        "" if state.has_exception() => EXPLAIN_EXCEPTION,
        "" if context.project.surroundings.stopped => EXPLAIN_STOP,
        "" if state.has_failed_save() => EXPLAIN_FAILED_SAVE,
        "" => return None,
        typed => typed,
    };
    Some(context.gate().redact(question.trim_end()))
}
