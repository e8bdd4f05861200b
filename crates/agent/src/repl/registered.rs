//! A tool that a script made with `registerTool`.

use async_trait::async_trait;
use girb_model::ToolSpec;
use serde_json::{Value, json};

use super::schema::Schema;
use crate::ToolContext;
use crate::guard::Action;
use crate::tools::{AnyTool, Effect, Offer, ToolError, arguments};

pub struct RegisteredTool(pub ToolSpec);

impl RegisteredTool {
    fn checked(&self, given: &Value) -> Result<Value, ToolError> {
        let schema = &self.0.parameters;
        let fields = Value::Object(arguments::tidied(given, schema)?);
        let checked = Schema::compile(schema)?.check(&fields);
        checked.map(|()| fields).map_err(|problem| arguments::rejection(problem, schema))
    }
}

#[async_trait]
impl AnyTool for RegisteredTool {
    fn name(&self) -> &str {
        &self.0.name
    }

    fn spec(&self) -> ToolSpec {
        self.0.clone()
    }

    fn effect(&self) -> Effect {
        Effect::Acts
    }

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Advertised
    }

    /// As for any script, each call that the handler makes is judged when it is made.
    async fn action(&self, arguments: &Value, _context: &ToolContext) -> Result<Action, ToolError> {
        Ok(Action::harmless(self.checked(arguments)?.to_string()))
    }

    async fn run(&self, arguments: &Value, context: &ToolContext) -> Result<Value, ToolError> {
        let task = json!({"tool": self.0.name, "arguments": self.checked(arguments)?});
        context.scripts.run(task, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        super::summarize(result)
    }
}
