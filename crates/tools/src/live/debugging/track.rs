use async_trait::async_trait;
use girb_protocol::debugger;
use girb_target::placement::{Purpose, is_valid_ruby, split_place};
use girb_toolbox::wording::count;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::stop_report;
use super::stop_report::{add_notes, present};
use crate::support::evaluation;

const MAX_EXPRESSIONS: usize = 12;

pub struct Track;

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    expressions: Vec<String>,
    /// file:line
    at: String,
    /// Ruby condition
    until: Option<String>,
}

impl Arguments {
    fn condition(&self) -> Option<&String> {
        self.until.as_ref().filter(|condition| !condition.trim().is_empty())
    }

    fn sources(&self) -> impl Iterator<Item = &String> {
        self.expressions.iter().chain(self.condition())
    }
}

#[async_trait]
impl Tool for Track {
    type Arguments = Arguments;

    const NAME: &str = "track";
    const DESCRIPTION: &str = "Run on, recording expressions each time just before line `at` and \
        once more when its loop ends. Stops at the first sample where `until` is true, else at \
        the next breakpoint or the exit. One call replaces stepping through a loop or recursion.";
    const EFFECT: Effect = Effect::Acts;
    const NEEDS_TARGET: bool = true;

    fn offer(&self, context: &ToolContext) -> Offer {
        super::offer(context)
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let until = arguments.condition().map(|it| format!(" until {it}")).unwrap_or_default();
        let text = format!("{} at {}{until}", arguments.expressions.join(", "), arguments.at);
        let mut action = Action::harmless(text);
        for source in arguments.sources() {
            action.risks.extend(evaluation::action(source, false, context).await.risks);
        }
        action
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        if !(1..=MAX_EXPRESSIONS).contains(&arguments.expressions.len()) {
            return Err(ToolError::new(format!("Give 1 to {MAX_EXPRESSIONS} expressions.")));
        }
        if let Some(source) = arguments.sources().find(|source| !is_valid_ruby(source)) {
            return Err(ToolError::new(format!("`{source}` is not valid Ruby. Nothing was run.")));
        }
        let place = split_place(&arguments.at)
            .ok_or_else(|| ToolError::new(format!("`{}` is not file:line.", arguments.at)))?;
        let found = super::place(place, Purpose::Tracking, context).await?;
        let in_block = found.spot.in_block.then(|| "Sampled inside that line's block.".to_owned());
        let request = debugger::Track {
            file: found.file,
            spot: found.spot,
            until: arguments.condition().cloned(),
            expressions: arguments.expressions,
            seconds: context.settings.eval_timeout.as_secs_f64(),
        };
        let mut result = present(context.target()?.request(request).await?, context).await;
        add_notes(&mut result, found.note.or(in_block));
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        let samples = result["count"].as_u64().unwrap_or_default() as usize;
        let last =
            result["samples"].as_array().and_then(|all| all.last()?.as_str()?.split_once(' '));
        let ending = match result["stopped"]["at"].as_str() {
            Some(place) => format!("stopped at {place}"),
            None => stop_report::summary(result),
        };
        let last = last.map(|(_, values)| format!(", {values}")).unwrap_or_default();
        format!("{}{last}; {ending}", count(samples, "sample", "samples"))
    }
}
