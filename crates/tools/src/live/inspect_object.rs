use async_trait::async_trait;
use girb_chat::context::frame::variable_text;
use girb_protocol::evaluation::{Inspect, Inspection};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::support::evaluation;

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
        evaluation::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        evaluation::action(&arguments.expression, false, context).await
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let request = Inspect(evaluation::code(arguments.expression, context));
        evaluation::result(context.target()?.request(request).await?, context, present)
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
