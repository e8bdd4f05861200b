use async_trait::async_trait;
use girb_toolbox::{Action, Effect, Event, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

pub struct WebSearch;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    query: String,
}

#[async_trait]
impl Tool for WebSearch {
    type Arguments = Arguments;

    const NAME: &str = "web_search";
    const DESCRIPTION: &str = "Search the web, as for a gem's known bugs.";
    const EFFECT: Effect = Effect::Reads;

    fn offer(&self, context: &ToolContext) -> Offer {
        let can_search = context.model.as_ref().is_some_and(|model| model.info().has_web_search);
        Offer::advertised_if(context.settings.web_search && can_search)
    }

    /// The user has turned it on, and the query goes only to the provider that wrote it.
    async fn action(&self, arguments: &Arguments, _context: &ToolContext) -> Action {
        Action::harmless(&arguments.query)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let model = context.model.as_ref().ok_or_else(|| ToolError::new("There is no model."))?;
        let reply = model.web_search(&context.gate().pass(arguments.query)).await;
        let reply = reply.map_err(|error| ToolError::new(error.message))?;
        context.emit(Event::Spent { model: model.info().id(), usage: reply.usage });
        Ok(json!({"answer": reply.whole_text()?}))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "answer").to_owned()
    }
}
