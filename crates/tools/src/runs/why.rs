use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use girb_recorder::saved::{Folder, SavedRun};
use girb_recorder::{Failure, Options, Recorded, Recording};
use girb_toolbox::{Action, Effect, Offer, Tool, ToolContext, ToolError, field};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::report::{in_words, presented};
use super::{Runs, command};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(300);
const FAILURE_BYTES: usize = 9000;
const LIBRARY_HINT: &str = "Libraries were not recorded. If the bug may be in one, call again with \
    `into`: its name, or \"all\".";

pub struct Why(pub Arc<Runs>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[serde(default)]
    command: Vec<String>,
    expression: Option<String>,
    timeout: Option<f64>,
    #[serde(default)]
    into: Vec<String>,
    output: Option<String>,
    #[serde(default)]
    cost: bool,
    since: Option<String>,
    #[serde(default)]
    json: bool,
}

#[async_trait]
impl Tool for Why {
    type Arguments = Arguments;

    const NAME: &str = "why";
    const DESCRIPTION: &str = "Run `command` and trace its failure to the line that caused it. \
        `expression`, as in the source: where its value came from in the last such run. \
        `output`: why it printed this text. `cost`: which line makes it slow or big. \
        `since`: a git revision at which it passed.";
    const EFFECT: Effect = Effect::Acts;

    fn offer(&self, _context: &ToolContext) -> Offer {
        Offer::advertised_if(!self.0.withholds_evidence())
    }

    async fn action(&self, arguments: &Arguments, context: &ToolContext) -> Action {
        if arguments.command.is_empty() {
            return Action::harmless(arguments.expression.clone().unwrap_or_default());
        }
        command::running(&command::options(&arguments.command, context))
    }

    async fn run(&self, arguments: Arguments, context: &ToolContext) -> Result<Value, ToolError> {
        let expression = arguments.expression.as_deref().map(str::trim).filter(|it| !it.is_empty());
        if arguments.command.is_empty() {
            let expression = expression.ok_or(ToolError::new("Give `command` or `expression`."))?;
            let recording = self.0.recording().ok_or(ToolError::new(
                "expression: no run has been recorded yet. Give `command` too.",
            ))?;
            return provenance(expression, &recording, context);
        }
        let timeout = command::time_limit(arguments.timeout)?.or(Some(DEFAULT_TIMEOUT));
        let records_libraries = !arguments.into.is_empty();
        let options = Options {
            timeout,
            into: arguments.into,
            quoted: arguments.output.filter(|it| !it.is_empty()),
            cost: arguments.cost,
            since: arguments.since.filter(|it| !it.is_empty()),
            ..command::options(&arguments.command, context)
        };
        let Recorded { mut report, recording } = command::record(options.clone()).await?;
        let run = SavedRun::of(&options, &report, &recording, context.gate());
        match Folder::around(&options.directory).save(&run, context.settings.kept_runs) {
            Ok(()) => report.run = Some(run.summary.id.clone()),
            Err(error) => report.notes.push(format!("the run was not saved: {error}")),
        }
        self.0.saved.keep(run.into_inner());
        let mut result = match arguments.json {
            true => presented(&report, FAILURE_BYTES, context.gate()),
            false => in_words(&report, context.gate()),
        };
        if !records_libraries && report.failures.iter().any(has_no_lead) {
            result["next"] = LIBRARY_HINT.into();
        }
        if let Some(expression) = expression {
            result["expression"] =
                provenance(expression, &recording, context).unwrap_or_else(|it| it.0);
        }
        self.0.keep_recording(recording);
        Ok(result)
    }

    fn summarize(&self, result: &Value) -> String {
        let origin = &result["failures"].get(0).unwrap_or(result)["origin"];
        let outcome = result["status"].as_str().unwrap_or(field(result, "value"));
        let suspect = &result["failures"][0]["suspects"][0];
        match (origin["file"].as_str(), suspect["file"].as_str()) {
            (Some(file), _) => format!("{outcome}, because of {file}:{}", origin["line"]),
            (_, Some(file)) => {
                format!("{outcome}; the first suspect is {file}:{}", suspect["line"])
            }
            _ => outcome.to_owned(),
        }
    }
}

fn has_no_lead(failure: &Failure) -> bool {
    failure.origin.is_none() && failure.confidence.is_none()
}

fn provenance(
    expression: &str,
    recording: &Recording,
    context: &ToolContext,
) -> Result<Value, ToolError> {
    let mut found = recording.provenance(expression).ok_or_else(|| {
        ToolError::new(format!(
            "expression: no value of `{expression}` was recorded before a failure. Write it \
             exactly as in a line that ran."
        ))
    })?;
    let steps = found.chain.iter().map(|step| (&step.expression, &step.value));
    for (expression, value) in steps.chain([(&found.expression, &found.value)]) {
        context.gate().learn_inspected(expression, value);
    }
    let values = found.chain.iter_mut().map(|step| &mut step.value).chain([&mut found.value]);
    let reasons = found.origin.iter_mut().map(|origin| &mut origin.reason);
    values.chain(reasons).chain(&mut found.note).for_each(|text| *text = recording.filtered(text));
    Ok(json!(found))
}
