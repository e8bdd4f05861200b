use std::sync::Arc;

use async_trait::async_trait;
use girb_chat::context::{ContextSources, ProgramState};
use girb_chat::turn::{Ending, total_usage};
use girb_chat::{Conversation, turn};
use girb_toolbox::{
    Action, AnyTool, Confirmation, Decision, Effect, Event, Frontend, Models, Offer, Tool,
    ToolContext, ToolError, ToolSource, field,
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::expert_prompt::case_text;
use super::investigation::Investigation;
use super::observer::Observer;

const BRIEF: &str = include_str!("../../prompts/agent.md");
const MAX_PROMPT_BYTES: usize = 100_000;
const MAX_HISTORY_BYTES: usize = 24_000;

/// A source of its own, since a sub-agent may not start another.
pub struct Subagents(pub Arc<Agent>);

impl ToolSource for Subagents {
    fn tools(&self, _context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        vec![self.0.clone()]
    }

    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>> {
        None
    }
}

pub struct Agent {
    pub models: Arc<Models>,
    pub observer: Arc<Observer>,
    pub sources: ContextSources,
}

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
        Offer::advertised_to_clients(context)
    }

    /// Each call that it makes is judged when it is made.
    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.prompt)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let mut history = String::new();
        if let Some(id) = arguments.continuation_id.filter(|id| !id.is_empty()) {
            let investigation = Investigation::open(&id, context)?;
            history = case_text(&investigation, &[], MAX_HISTORY_BYTES) + "\n\n";
            self.observer.follow(&context.project.root, &id, false);
        }
        let model = match &context.model {
            Some(model) => model.clone(),
            None => self.models.connect(None, context).await?,
        };
        let own = ToolContext {
            model: Some(model.clone()),
            frontend: Arc::new(Quiet(context.frontend.clone())),
            toolbox: Arc::new(context.toolbox.for_subagent()),
            ..context.clone()
        };
        // A program that has ended can still be reasoned about from its files.
        let state =
            ProgramState::gather(&self.sources, &own).await.map(|state| state.prompt(None, &own));
        let prompt = own.gate().pass_text(&arguments.prompt, MAX_PROMPT_BYTES);
        let question = format!("{}{history}{BRIEF}\n{prompt}", state.unwrap_or_default());
        let outcome = turn::run(&own, &*model, &mut Conversation::default(), question, &[]).await;
        if !outcome.usage.is_empty() {
            let usage = total_usage(&outcome.usage);
            context.emit(Event::Spent { model: model.info().id(), usage });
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
