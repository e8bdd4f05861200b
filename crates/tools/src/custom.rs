//! The tools that the user wrote in Ruby.

use std::sync::Arc;

use async_trait::async_trait;
use girb_model::ToolSpec;
use girb_protocol::extensions::{CallTool, CustomTool};
use girb_target::{Target, TargetError};
use girb_toolbox::{Action, AnyTool, Effect, Offer, ToolContext, ToolError, ToolSource, arguments};
use serde_json::{Value, json};

use crate::support::evaluation;

pub struct RubyTools {
    host: Option<Target>,
}

impl RubyTools {
    pub fn new(host: Option<Target>) -> RubyTools {
        RubyTools { host }
    }
}

impl ToolSource for RubyTools {
    fn tools(&self, context: &ToolContext) -> Vec<Arc<dyn AnyTool>> {
        let declared = context.settings.custom_tools.iter().cloned();
        declared.map(|tool| Arc::new(RubyTool::new(tool, self.host.clone())) as _).collect()
    }

    fn for_subagent(self: Arc<Self>) -> Option<Arc<dyn ToolSource>> {
        Some(self)
    }
}

struct RubyTool {
    spec: ToolSpec,
    host: Option<Target>,
}

impl RubyTool {
    fn new(tool: CustomTool, host: Option<Target>) -> RubyTool {
        let CustomTool { name, description, parameters } = tool;
        // Providers insist on both keywords, even for a tool that takes nothing.
        let mut schema = parameters.as_object().cloned().unwrap_or_default();
        schema.entry("type").or_insert(json!("object"));
        schema.entry("properties").or_insert(json!({}));
        RubyTool { spec: ToolSpec { name, description, parameters: schema.into() }, host }
    }

    fn checked(&self, given: &Value) -> Result<String, ToolError> {
        let schema = &self.spec.parameters;
        let fields = arguments::tidied(given, schema)?;
        let required = schema["required"].as_array().into_iter().flatten();
        match required.filter_map(Value::as_str).find(|name| given.get(name).is_none()) {
            Some(name) => Err(arguments::rejection(format!("missing field `{name}`"), schema)),
            None => Ok(Value::Object(fields).to_string()),
        }
    }
}

#[async_trait]
impl AnyTool for RubyTool {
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

    /// The user wrote this tool for the model to call, so only `confirm = always` asks.
    async fn action(&self, arguments: &Value, _context: &ToolContext) -> Result<Action, ToolError> {
        Ok(Action::harmless(self.checked(arguments)?))
    }

    async fn run(&self, arguments: &Value, context: &ToolContext) -> Result<Value, ToolError> {
        let request = CallTool {
            name: self.spec.name.clone(),
            arguments: self.checked(arguments)?,
            seconds: context.settings.eval_timeout.as_secs_f64(),
        };
        let host = self.host.as_ref().ok_or(TargetError::Gone)?;
        evaluation::result(host.request(request).await?, context, |text| {
            // JSON that was cut for its size is passed on as text.
            match serde_json::from_str(&text).unwrap_or(Value::String(text)) {
                object @ Value::Object(_) => object,
                other => json!({"result": other}),
            }
        })
    }

    fn summarize(&self, result: &Value) -> String {
        result.to_string()
    }
}
