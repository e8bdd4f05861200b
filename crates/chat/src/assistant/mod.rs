//! Takes what the user typed after `qq`, and sees it through.

mod commands;
mod session_commands;

use std::sync::Arc;

use girb_model::{ErrorKind, ModelError, Usage};
use girb_target::{Target, TargetError};
use girb_toolbox::{Event, Frontend, Models, SetupError, ToolContext, Toolbox};
use tokio_util::sync::CancellationToken;

use self::commands::Command;
use crate::context::{ContextSources, ProgramState};
use crate::conversation::{Conversation, Question};
use crate::turn;
use crate::turn::{Ending, total_usage};

const EXPLAIN_EXCEPTION: &str = include_str!("../../prompts/explain_exception.md");
const EXPLAIN_STOP: &str = include_str!("../../prompts/explain_stop.md");
const MAX_QUESTION_BYTES: usize = 100_000;

pub struct Assistant {
    toolbox: Arc<Toolbox>,
    models: Arc<Models>,
    sources: ContextSources,
    conversation: Conversation,
    /// The state that the model last saw, so that the next question sends only what changed.
    known_state: Option<ProgramState>,
    /// Set by `qq /model`.
    chosen_model: Option<String>,
    spending: Vec<Spending>,
}

/// What one model has used in this process.
struct Spending {
    pub model: String,
    pub calls: usize,
    pub usage: Usage,
}

#[derive(Debug, thiserror::Error)]
enum AskError {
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
    pub fn new(toolbox: Arc<Toolbox>, models: Arc<Models>, sources: ContextSources) -> Assistant {
        Assistant {
            toolbox,
            models,
            sources,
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
        let outcome = match self.toolbox.open(target, frontend.clone(), cancel.clone()).await {
            Ok(context) => self.respond(input.trim(), context).await,
            Err(error) => Err(error.into()),
        };
        outcome.unwrap_or_else(|error| {
            frontend.emit(if cancel.is_cancelled() {
                Event::Interrupted { findings: Vec::new() }
            } else {
                Event::Error(self.toolbox.gate.redact(&error.to_string()))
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
        let state = ProgramState::gather(&self.sources, &context).await?;
        let model = match self.models.connect(self.chosen_model.as_deref(), &context).await {
            Err(error) if error.kind == ErrorKind::NotConfigured => {
                state.reports().for_each(|report| context.emit(report));
                context.emit(Event::Notice(error.message));
                return Ok(None);
            }
            connected => connected?,
        };
        let Some(question) = question_for(input, &state, &context) else {
            let hint = "There is no exception or stop to explain. Ask with: qq QUESTION";
            context.emit(Event::Notice(hint.to_owned()));
            return Ok(None);
        };
        context.model = Some(model.clone());
        self.catch_up(&context);
        let question = Question {
            message: format!("{}{question}", self.state_prompt(&state, &context)),
            standalone: Some(format!("{}{question}", state.prompt(None, &context))),
            text: question,
        };
        let outcome =
            turn::run(&context, &*model, &mut self.conversation, question, &self.sources).await;
        if let Some(turn) = self.conversation.latest() {
            let gate = context.gate();
            gate.journal.answers.keep(gate.pass(turn.clone()).digest(&gate.journal));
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
    fn catch_up(&mut self, context: &ToolContext) {
        self.conversation.follow_session(context);
        if std::mem::take(&mut self.conversation.lost_state) {
            self.known_state = None;
        }
    }

    fn state_prompt(&self, state: &ProgramState, context: &ToolContext) -> String {
        state.prompt(self.known_state.as_ref(), context)
    }

    fn account_for(&mut self, model: String, calls: &[Usage], context: &ToolContext) {
        if calls.is_empty() {
            return;
        }
        let usage = total_usage(calls);
        context.emit(Event::Spent { model: model.clone(), usage });
        match self.spending.iter_mut().find(|spending| spending.model == model) {
            Some(spending) => {
                spending.calls += calls.len();
                spending.usage = total_usage(&[spending.usage, usage]);
            }
            None => self.spending.push(Spending { model, calls: calls.len(), usage }),
        }
    }
}

/// `qq` alone asks about the last exception, or else the stop, or else what a source suggests.
fn question_for(input: &str, state: &ProgramState, context: &ToolContext) -> Option<String> {
    let question = match input {
        "" if state.has_exception() => EXPLAIN_EXCEPTION,
        "" if context.project.surroundings.stopped => EXPLAIN_STOP,
        "" => state.suggested_question()?,
        typed => typed,
    };
    // Compaction may cut it.
    Some(context.gate().redact(question.trim_end()))
}
