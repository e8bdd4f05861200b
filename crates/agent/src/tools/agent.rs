use std::sync::Arc;

use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::tool::field;
use super::{Effect, Offer, Tool, ToolError};
use crate::context::ProgramState;
use crate::conversation::Conversation;
use crate::guard::Action;
use crate::investigation::Investigation;
use crate::turn::{self, Ending, total_usage};
use crate::{Confirmation, Decision, Event, Frontend, ToolContext};

const BRIEF: &str = include_str!("../../prompts/agent.md");
const MAX_PROMPT_BYTES: usize = 100_000;

pub struct Agent;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    prompt: String,
    /// Of a `debug` investigation to build on
    continuation_id: Option<String>,
}

#[async_trait]
impl Tool for Agent {
    type Arguments = Arguments;

    const NAME: &str = "agent";
    const DESCRIPTION: &str = "Have girb's own model investigate with these tools, in a context of \
        its own. Returns only its conclusion. Needs a model.";
    const EFFECT: Effect = Effect::Acts;
    const TAKES_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        if context.in_agent { Offer::Unavailable } else { Offer::advertised_to_clients(context) }
    }

    /// Each call that it makes is judged when it is made.
    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.prompt)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let mut history = String::new();
        if let Some(id) = arguments.continuation_id.filter(|id| !id.is_empty()) {
            history = format!("{}\n\n", Investigation::resume(&id, context)?);
        }
        let model = match &context.model {
            Some(model) => model.clone(),
            None => context.connect(None).await?,
        };
        let own = ToolContext {
            model: Some(model.clone()),
            frontend: Arc::new(Quiet(context.frontend.clone())),
            // The caller may be a script, which holds its own context until this returns.
            scripts: Arc::default(),
            in_agent: true,
            ..context.clone()
        };
        // A program that has ended can still be reasoned about from its files.
        let state = ProgramState::gather(&own).await.map(|state| state.prompt(None, &own));
        let prompt = own.gate().pass_text(&arguments.prompt, MAX_PROMPT_BYTES);
        let question = format!("{}{history}{BRIEF}\n{prompt}", state.unwrap_or_default());
        let outcome = turn::run(&own, &*model, &mut Conversation::default(), question).await;
        if !outcome.usage.is_empty() {
            let usage = total_usage(&outcome.usage);
            context.frontend.emit(Event::Spent { model: model.info().id(), usage });
        }
        match outcome.ending {
            Ending::Answered(conclusion) => Ok(json!({"conclusion": conclusion})),
            Ending::Failed(error) => Err(error.into()),
            Ending::Unanswered | Ending::Interrupted => {
                Err(ToolError::new("The agent ended without a conclusion."))
            }
        }
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "conclusion").to_owned()
    }
}

/// The user sees what the agent does, but its words are for its caller.
struct Quiet(Arc<dyn Frontend>);

#[async_trait]
impl Frontend for Quiet {
    fn emit(&self, event: Event) {
        if !matches!(event, Event::Text(_) | Event::Interrupted { .. }) {
            self.0.emit(event);
        }
    }

    async fn confirm(&self, confirmation: &Confirmation) -> Decision {
        self.0.confirm(confirmation).await
    }
}
