use std::sync::Arc;

use async_trait::async_trait;
use girb_recorder::query::{self, Query, Question};
use girb_recorder::saved::LAST;
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::Runs;
use crate::support::paths;

const DEFAULT_LIMIT: usize = 20;
const DEFAULT_LINES: usize = 60;

pub struct QueryRun(pub Arc<Runs>);

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Values,
    Calls,
    Origin,
    Skipped,
    Trace,
}

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    kind: Kind,
    /// file:line
    at: Option<String>,
    expression: Option<String>,
    method: Option<String>,
    step: Option<u64>,
    /// Part of a test's name
    test: Option<String>,
    run: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
}

#[async_trait]
impl Tool for QueryRun {
    type Arguments = Arguments;

    const NAME: &str = "query_run";
    const DESCRIPTION: &str = "Ask the run that `why` recorded; nothing runs again. values(at, \
        expression?): each value there. calls(method): arguments and results. trace(step|method): \
        one call, line by line. skipped(at): why it did not run. origin(at, expression, step?): \
        where a value came from.";
    const EFFECT: Effect = Effect::Reads;

    fn offer(&self, context: &ToolContext) -> Offer {
        match (self.0.withholds_evidence(), self.0.saved.has_own()) {
            (true, _) => Offer::Unavailable,
            (false, true) => Offer::Advertised,
            (false, false) => Offer::advertised_to_clients(context),
        }
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        let Arguments { at, method, step, expression, run, .. } = arguments;
        let words = [at.clone(), method.clone(), step.map(|it| it.to_string()), expression.clone()];
        let text = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
        paths::reading(text, run.as_deref().filter(|run| run.contains('/')), context)
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let name = given(&arguments.run).unwrap_or(LAST.to_owned());
        let is_lines = matches!(arguments.kind, Kind::Trace | Kind::Origin);
        let query = Query {
            question: question(&arguments)?,
            test: given(&arguments.test),
            offset: arguments.offset.unwrap_or(0),
            limit: arguments.limit.unwrap_or(if is_lines { DEFAULT_LINES } else { DEFAULT_LIMIT }),
        };
        let (runs, directory) = (self.0.clone(), context.project.cwd().to_owned());
        let answer = tokio::task::spawn_blocking(move || {
            let steps = runs.saved.steps(&name, &directory).map_err(|error| error.to_string())?;
            query::ask(&steps, &query)
        });
        let answer = answer.await.unwrap_or_else(|_| Err("the run could not be read".to_owned()));
        Ok(json!(answer.map_err(|reason| ToolError::new(format!("{reason}.")))?))
    }

    fn summarize(&self, result: &Value) -> String {
        field(result, "about").to_owned()
    }
}

/// Models fill in what they do not need with an empty text.
fn given(argument: &Option<String>) -> Option<String> {
    argument.clone().filter(|text| !text.trim().is_empty())
}

fn question(arguments: &Arguments) -> Result<Question, ToolError> {
    let needed = |name: &str, value: Option<String>| {
        value.ok_or_else(|| ToolError::new(format!("This kind of question needs {name}.")))
    };
    let (place, expression) = (needed("`at`", given(&arguments.at)), given(&arguments.expression));
    let (method, step) = (given(&arguments.method), arguments.step);
    Ok(match arguments.kind {
        Kind::Values => Question::Values { place: place?, expression },
        Kind::Calls => Question::Calls { method: needed("`method`", method)? },
        Kind::Origin => Question::Origin {
            place: place?,
            expression: needed("`expression`", expression)?,
            step,
        },
        Kind::Skipped => Question::Skipped { place: place? },
        Kind::Trace => {
            let call = step.map(|step| step.to_string()).or(method);
            Question::Trace { call: needed("`step` or `method`", call)? }
        }
    })
}
