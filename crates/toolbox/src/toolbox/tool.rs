//! What a tool is.

use async_trait::async_trait;
use girb_model::ToolSpec;
use girb_safety::gate::RESULT_BYTES;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::ToolContext;
use crate::{Action, ToolError, arguments};

/// The most that a tool can do, whatever its arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Reads what girb itself holds. It never needs confirmation.
    Recalls,
    /// Reads files or the web. Several such calls run at once.
    Reads,
    /// Runs code or changes something, so its calls keep their order.
    Acts,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Offer {
    Advertised,
    /// Accepted when called, but left out of requests.
    Hidden,
    Unavailable,
}

impl Offer {
    pub fn advertised_if(available: bool) -> Offer {
        if available { Offer::Advertised } else { Offer::Unavailable }
    }

    /// For a tool that the console needs too rarely to pay for in every request.
    pub fn advertised_to_clients(context: &ToolContext) -> Offer {
        if context.toolbox.serves_client() { Offer::Advertised } else { Offer::Hidden }
    }
}

#[async_trait]
pub trait Tool: Send + Sync {
    /// The schema is made from this type. A field's doc comment is its description.
    type Arguments: DeserializeOwned + JsonSchema + Send + Sync + 'static;

    const NAME: &'static str;
    const DESCRIPTION: &'static str;
    const EFFECT: Effect;
    /// Whether it works on a Ruby process, which an MCP client picks with the argument `target`.
    const NEEDS_TARGET: bool = false;
    /// Whether it takes that argument, even if it can do without a target.
    const TAKES_TARGET: bool = Self::NEEDS_TARGET;
    /// The most that a result may take, as JSON.
    const RESULT_BYTES: usize = RESULT_BYTES;
    /// The argument with which a client picks the target.
    const TARGET_ARGUMENT: &str = "target";
    /// Arguments that are taken without being in the schema, which goes with every request.
    const UNLISTED_ARGUMENTS: &[&str] = &[];

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::Advertised
    }

    /// What the call would do, for the guard to judge and the user to see. It must do nothing itself.
    async fn action(&self, arguments: &Self::Arguments, context: &ToolContext) -> Action;

    /// The diff of what the call would write, shown before the guard asks. An error ends the call.
    async fn preview(
        &self,
        _arguments: &Self::Arguments,
        _context: &ToolContext,
    ) -> Result<String, ToolError> {
        Ok(String::new())
    }

    /// Returns a JSON object, exact and unredacted.
    async fn run(
        &self,
        arguments: Self::Arguments,
        context: &ToolContext,
    ) -> Result<Value, ToolError>;

    /// A few words on a result, for the user.
    fn summarize(&self, result: &Value) -> String;
}

/// A tool whose name or arguments are known only at run time. Every [`Tool`] is one.
#[async_trait]
pub trait AnyTool: Send + Sync {
    fn name(&self) -> &str;
    fn spec(&self) -> ToolSpec;
    fn effect(&self) -> Effect;
    fn offer(&self, context: &ToolContext) -> Offer;
    async fn action(&self, arguments: &Value, context: &ToolContext) -> Result<Action, ToolError>;
    async fn run(&self, arguments: &Value, context: &ToolContext) -> Result<Value, ToolError>;
    fn summarize(&self, result: &Value) -> String;

    fn needs_target(&self) -> bool {
        false
    }

    /// The argument with which a client picks the target, if the tool can use one.
    fn target_argument(&self) -> Option<&'static str> {
        None
    }

    fn result_bytes(&self) -> usize {
        RESULT_BYTES
    }

    /// The names among `arguments` that have no effect, such as misspelt ones.
    fn ignored(&self, _arguments: &Value) -> Vec<String> {
        Vec::new()
    }

    /// The target that `arguments` name.
    fn named_target(&self, arguments: &Value) -> Option<String> {
        match &arguments[self.target_argument()?] {
            Value::Null => None,
            Value::String(id) => Some(id.clone()).filter(|id| !id.is_empty()),
            other => Some(other.to_string()),
        }
    }

    async fn preview(
        &self,
        _arguments: &Value,
        _context: &ToolContext,
    ) -> Result<String, ToolError> {
        Ok(String::new())
    }
}

#[async_trait]
impl<T: Tool> AnyTool for T {
    fn name(&self) -> &str {
        T::NAME
    }

    fn spec(&self) -> ToolSpec {
        let parameters = Value::clone(&arguments::schema_of::<T::Arguments>());
        ToolSpec { name: T::NAME.into(), description: T::DESCRIPTION.into(), parameters }
    }

    fn effect(&self) -> Effect {
        T::EFFECT
    }

    fn offer(&self, context: &ToolContext) -> Offer {
        Tool::offer(self, context)
    }

    async fn action(&self, arguments: &Value, context: &ToolContext) -> Result<Action, ToolError> {
        Ok(Tool::action(self, &arguments::parse(arguments)?, context).await)
    }

    async fn run(&self, arguments: &Value, context: &ToolContext) -> Result<Value, ToolError> {
        Tool::run(self, arguments::parse(arguments)?, context).await
    }

    fn summarize(&self, result: &Value) -> String {
        Tool::summarize(self, result)
    }

    fn needs_target(&self) -> bool {
        T::NEEDS_TARGET
    }

    fn target_argument(&self) -> Option<&'static str> {
        T::TAKES_TARGET.then_some(T::TARGET_ARGUMENT)
    }

    fn result_bytes(&self) -> usize {
        T::RESULT_BYTES
    }

    fn ignored(&self, arguments: &Value) -> Vec<String> {
        let schema = arguments::schema_of::<T::Arguments>();
        let is_known = |name: &str| {
            schema["properties"].get(name).is_some()
                || T::UNLISTED_ARGUMENTS.contains(&name)
                || self.target_argument() == Some(name)
        };
        let given = arguments.as_object().into_iter().flatten();
        let unknown = given.filter(|(name, value)| !value.is_null() && !is_known(name));
        unknown.map(|(name, _)| name.clone()).collect()
    }

    async fn preview(&self, arguments: &Value, context: &ToolContext) -> Result<String, ToolError> {
        Tool::preview(self, &arguments::parse(arguments)?, context).await
    }
}

/// A text field of a result, or nothing.
pub fn field<'a>(result: &'a Value, name: &str) -> &'a str {
    result[name].as_str().unwrap_or_default()
}
