use async_trait::async_trait;
use girb_protocol::evaluation::{Inspect, Inspection};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::tool::field;
use super::{Effect, Offer, Tool, ToolError, ruby};
use crate::ToolContext;
use crate::context::frame::variable_text;
use crate::guard::Action;

pub struct InspectObject;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    expression: String,
}

#[async_trait]
impl Tool for InspectObject {
    type Arguments = Arguments;

    const NAME: &str = "inspect_object";
    const DESCRIPTION: &str = "A value's class, ancestors, size and instance variables.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        ruby::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        ruby::action(&arguments.expression, false, context).await
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let request = Inspect(ruby::code(arguments.expression, context));
        ruby::result(context.target()?.request(request).await?, context, present)
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "value").to_owned()
    }
}

fn present(inspection: Inspection) -> Value {
    let Inspection { value, ancestors, instance_variables, details } = inspection;
    let mut result = Map::new();
    result.insert("class".into(), value.class.into());
    result.insert("value".into(), value.text.into());
    result.extend(details);
    let variables = instance_variables.iter().map(variable_text).collect();
    for (name, list) in [("ancestors", ancestors), ("instance_variables", variables)] {
        if !list.is_empty() {
            result.insert(name.into(), json!(list));
        }
    }
    Value::Object(result)
}
