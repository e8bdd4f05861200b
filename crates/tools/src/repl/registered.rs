//! A tool that a script made with `registerTool`.

use std::sync::Arc;

use async_trait::async_trait;
use girb_model::ToolSpec;
use girb_toolbox::{Action, AnyTool, Effect, Offer, ToolContext, ToolError, arguments};
use serde_json::{Value, json};

use super::schema::Schema;
use super::scripts::Scripts;

pub struct RegisteredTool {
    pub spec: ToolSpec,
    pub scripts: Arc<Scripts>,
}

impl RegisteredTool {
    fn checked(&self, given: &Value) -> Result<Value, ToolError> {
        let schema = &self.spec.parameters;
        let fields = Value::Object(arguments::tidied(given, schema)?);
        let checked = Schema::compile(schema)?.check(&fields);
        checked.map(|()| fields).map_err(|problem| arguments::rejection(problem, schema))
    }
}

#[async_trait]
impl AnyTool for RegisteredTool {
    fn name(&self) -> &str {
        &self.spec.name
    }

    fn spec(&self) -> ToolSpec {
        self.spec.clone()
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
        let task = json!({"tool": self.spec.name, "arguments": self.checked(arguments)?});
        self.scripts.run(task, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        super::summarize(result)
    }
}
