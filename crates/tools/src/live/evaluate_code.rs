use async_trait::async_trait;
use girb_chat::context::frame;
use girb_protocol::evaluation::{Code, Evaluate, Evaluation};
use girb_safety::RiskKind;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::support::evaluation;

pub struct EvaluateCode;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    code: String,
    /// Run in the frame that raised the last exception
    #[serde(default)]
    at_raise: bool,
}

#[async_trait]
impl Tool for EvaluateCode {
    type Arguments = Arguments;

    const NAME: &str = "evaluate_code";
    const DESCRIPTION: &str = "Run Ruby in the live program, in the current frame. Returns the \
        value and output, or the error. Variables persist.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        evaluation::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let action = evaluation::action(&arguments.code, arguments.at_raise, context).await;
        let may_write = [RiskKind::DatabaseWrite, RiskKind::Opaque];
        let only_writes = action.risks.iter().all(|risk| may_write.contains(&risk.kind));
        let is_rails = context.project.surroundings.rails.is_some();
        Action { can_roll_back: is_rails && only_writes && !action.risks.is_empty(), ..action }
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let code =
            Code { at_raise: arguments.at_raise, ..evaluation::code(arguments.code, context) };
        let evaluated = context.target()?.request(Evaluate(code)).await?;
        evaluation::result(evaluated, context, |Evaluation { value, overwritten }| {
            let mut result = json!({"result": value.text, "class": value.class});
            if !overwritten.is_empty() {
                result["overwrote"] = overwritten.iter().map(frame::variable_text).collect();
            }
            result
        })
    }

    /// What the user must not miss comes first, as the line may be cut.
    fn summarize(&self, result: &Value) -> String {
        let lost = result["overwrote"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let mut parts: Vec<String> = lost.map(|variable| format!("overwrote {variable}")).collect();
        parts.extend(result.get("rolled_back").map(|_| "rolled back".to_owned()));
        parts.push(match (field(result, "result"), field(result, "output").trim()) {
            (value, "") => value.to_owned(),
            ("nil", output) => format!("printed {output}"),
            (value, output) => format!("{value}, printed {output}"),
        });
        parts.join("; ")
    }
}
